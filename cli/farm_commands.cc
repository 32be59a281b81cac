// The commands that look at a farm and give it orders.

#include <absl/strings/ascii.h>
#include <absl/time/time.h>

#include <iostream>

#include "cli/commands.h"
#include "cli/farm_client.h"
#include "cli/flags.h"
#include "common/settings/values.h"

namespace bakefarm {
namespace {

using Stub = FarmClient::Stub;

std::string StateText(const v1::Job& job) { return absl::AsciiStrToLower(v1::Job::State_Name(job.state())); }

std::string JobTable(const google::protobuf::RepeatedPtrField<v1::Job>& jobs) {
  std::vector<std::vector<std::string>> rows = {
      {"ID", "STATE", "DONE", "LEFT", "PRIORITY", "SUBMITTED", "NAME"}};
  for (const v1::Job& job : jobs) {
    const v1::Progress& progress = job.progress();
    rows.push_back({job.id(), StateText(job), fmt::format("{:.0f}%", 100 * progress.fraction()),
                    progress.has_seconds_left() ? DurationText(progress.seconds_left()) : "",
                    std::to_string(job.priority()),
                    absl::FormatTime("%Y-%m-%d %H:%M", absl::FromUnixSeconds(job.create_time().seconds()),
                                     absl::LocalTimeZone()),
                    job.name()});
  }
  return Table(rows);
}

std::string WorkerTable(const v1::ListWorkersResponse& list) {
  std::vector<std::vector<std::string>> rows = {
      {"ID", "STATE", "BUSY", "MRAYS/S", "MEMORY", "TASKS", "FAULTS", "LAST FAULT"}};
  for (const v1::Worker& worker : list.workers()) {
    rows.push_back({worker.id(), absl::AsciiStrToLower(v1::Worker::State_Name(worker.state())),
                    fmt::format("{}/{}", worker.tasks_running(), worker.threads()),
                    fmt::format("{:.1f}", worker.rays_per_second() / 1e6), SizeText(worker.memory_bytes()),
                    std::to_string(worker.tasks_done()), std::to_string(worker.faults()),
                    worker.last_fault()});
  }
  return Table(rows);
}

// What every one of these commands is given. Only one of them runs.
struct Arguments {
  LinkFlags link;
  bool json = false;
  std::string id;
  std::filesystem::path folder;
  bool draft = false, undo = false;
  int priority = 0;
  uint32_t limit = 50;
  v1::ListJobsRequest filter;

  void Print(const google::protobuf::Message& message, const std::string& text) const {
    std::cout << (json ? JsonLine(message) : text);
  }
  void PrintState(const v1::Job& job) const {
    Print(job, fmt::format("{} {}, priority {}\n", job.id(), StateText(job), job.priority()));
  }
};

using Action = std::function<void(FarmClient&, const Arguments&)>;

class Group {
 public:
  explicit Group(CLI::App& app) : group_(app) {}
  Group(CLI::App& app, const std::string& name, const std::string& help)
      : group_(*app.add_subcommand(name, help)->require_subcommand(1)) {}

  // `subject` describes the id that the command takes, if it takes one.
  CLI::App& Add(const std::string& name, const std::string& help, const std::string& subject,
                const Action& action) {
    CLI::App& command = *group_.add_subcommand(name, help);
    if (!subject.empty()) command.add_option("id", given->id, subject)->required()->type_name("");
    command.add_flag("--json", given->json, "Print JSON, as the API gives it");
    given->link.AddTo(command, kClientTokenVariable, "Default: " + given->link.coordinators[0].Text())
        ->envname(kCoordinatorVariable);
    command.callback([arguments = given, action] {
      FarmClient client(arguments->link.Connect(), arguments->json);
      action(client, *arguments);
    });
    return command;
  }

  std::shared_ptr<Arguments> given = std::make_shared<Arguments>();

 private:
  CLI::App& group_;
};

void ListJobs(FarmClient& client, const Arguments& given) {
  v1::ListJobsRequest request = given.filter;
  v1::ListJobsResponse all;
  do {
    request.set_page_size(given.limit - all.jobs_size());
    const v1::ListJobsResponse page = client.Call(&Stub::ListJobs, request);
    all.MergeFrom(page);
    all.set_next_page_token(page.next_page_token());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty() && std::cmp_less(all.jobs_size(), given.limit));
  const std::string more = request.page_token().empty() ? ""
                                                        : fmt::format("{} of {}. Raise --limit for more.\n",
                                                                      all.jobs_size(), all.total());
  given.Print(all, JobTable(all.jobs()) + more);
}

void ShowJob(FarmClient& client, const Arguments& given) {
  google::protobuf::RepeatedPtrField<v1::Job> one;
  const v1::Job& job = *one.Add() = client.Call(&Stub::GetJob, NameOfJob(given.id));
  given.Print(job, JobTable(one) + (job.message().empty() ? "" : Printable(job.message()) + "\n") +
                       (job.state() == v1::Job::SUCCEEDED ? Summary(job.report(), job.progress()) : "") +
                       Remarks(job.report()));
}

void WatchJob(FarmClient& client, const Arguments& given) {
  const v1::Job job = client.Watch(given.id, [&](const v1::Job& update) {
    given.Print(update, "");
    std::cout.flush();
  });
  ThrowUnlessSucceeded(job);
  if (!given.json) {
    std::cout << job.id() << " succeeded\n" << Summary(job.report(), job.progress()) << Remarks(job.report());
  }
}

void DownloadJob(FarmClient& client, const Arguments& given) {
  const v1::Job job = client.Call(&Stub::GetJob, NameOfJob(given.id));
  if (job.has_draft() && !given.draft) {
    throw std::runtime_error(
        fmt::format("job {} is still running. Add --preview to get its light so far", job.id()));
  }
  UsersFolder folder(given.folder, {});
  client.Download(given.id, given.draft, folder.output);
  given.Print(job, Printable(fmt::format("Downloaded {} into {}", job.id(), given.folder.string())) + "\n");
}

void AddJobCommands(CLI::App& app) {
  constexpr const char* kJob = "The job's id";
  Group jobs(app, "jobs", "List, watch, steer and download a farm's jobs");
  Arguments& given = *jobs.given;

  CLI::App& list = jobs.Add("list", "List jobs, newest first", "", ListJobs);
  list.add_option("--limit", given.limit, "Default: 50")
      ->type_name("N")
      ->check(CLI::Validator(CLI::PositiveNumber).description(""));
  list.add_option("--name", *given.filter.mutable_name_contains(), "Only those whose name holds this")
      ->type_name("TEXT");
  list.add_option_function<std::vector<std::string>>(
          "--state",
          [&given](const std::vector<std::string>& names) {
            for (const std::string& name : names) {
              v1::Job::State state{};
              if (!v1::Job::State_Parse(absl::AsciiStrToUpper(name), &state)) {
                throw InputError("--state: there is no state \"{}\"", name);
              }
              given.filter.add_states(state);
            }
          },
          "Of queued, running, paused, succeeded, failed and cancelled")
      ->type_name("STATE")
      ->delimiter(',')
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  jobs.Add("show", "Show one job", kJob, ShowJob);
  jobs.Add("watch", "Follow a job until it is over, and exit as its bake would", kJob, WatchJob);

  const auto order = [](auto method) {
    return [method](FarmClient& client, const Arguments& a) {
      a.PrintState(client.Call(method, NameOfJob(a.id)));
    };
  };
  jobs.Add("pause", "Stop a job and keep its work", kJob, order(&Stub::PauseJob));
  jobs.Add("resume", "Go on with a paused, cancelled or failed job", kJob, order(&Stub::ResumeJob));
  jobs.Add("cancel", "End a job", kJob, order(&Stub::CancelJob));
  jobs.Add("priority", "Set a job's priority", kJob,
           [](FarmClient& client, const Arguments& a) {
             v1::SetJobPriorityRequest request;
             request.set_id(a.id);
             request.set_priority(a.priority);
             a.PrintState(client.Call(&Stub::SetJobPriority, request));
           })
      .add_option("priority", given.priority, "From -1000 to 1000. Higher goes first")
      ->required()
      ->type_name("");

  CLI::App& download = jobs.Add("download", "Fetch a job's output", kJob, DownloadJob);
  download.add_option("-o,--output", given.folder, "Folder for it")->required()->type_name("FOLDER");
  download.add_flag("--preview", given.draft, "If it is still running, fetch its light so far");
  jobs.Add("delete", "Remove a job and its output from the farm", kJob,
           [](FarmClient& client, const Arguments& a) {
             a.Print(client.Call(&Stub::DeleteJob, NameOfJob(a.id)), Printable(a.id) + " deleted\n");
           });
}

void AddWorkerCommands(CLI::App& app) {
  Group workers(app, "workers", "List and drain a farm's workers");
  workers.Add("list", "List the workers", "", [](FarmClient& client, const Arguments& given) {
    v1::ListWorkersRequest request;
    request.set_page_size(UINT32_MAX);
    v1::ListWorkersResponse all;
    do {
      all.clear_next_page_token();
      all.MergeFrom(client.Call(&Stub::ListWorkers, request));
      request.set_page_token(all.next_page_token());
    } while (!request.page_token().empty());
    given.Print(all, WorkerTable(all));
  });
  workers
      .Add("drain", "Let a worker finish its tasks and take no more", "A worker's id, or a host name",
           [](FarmClient& client, const Arguments& given) {
             v1::DrainWorkerRequest request;
             request.set_id(given.id);
             request.set_undo(given.undo);
             const v1::ListWorkersResponse drained = client.Call(&Stub::DrainWorker, request);
             given.Print(drained, WorkerTable(drained));
           })
      .add_flag("--undo", workers.given->undo, "Put it back to work, from quarantine too");
}

}  // namespace

void AddFarmCommands(CLI::App& app) {
  AddJobCommands(app);
  AddWorkerCommands(app);
  Group(app).Add("status", "Sum up a farm", "", [](FarmClient& client, const Arguments& given) {
    const v1::Farm farm = client.Call(&Stub::GetFarm, google::protobuf::Empty());
    std::string jobs;
    for (const auto& [state, count] :
         std::map<std::string, uint32_t>(farm.jobs_by_state().begin(), farm.jobs_by_state().end())) {
      jobs += fmt::format("{}{} {}", jobs.empty() ? "" : ", ", count, absl::AsciiStrToLower(state));
    }
    given.Print(
        farm, Table({{"version", farm.version()},
                     {"jobs", jobs.empty() ? "none" : jobs},
                     {"workers", fmt::format("{}, with {} threads, at {:.1f} Mrays/s", farm.workers(),
                                             farm.threads(), farm.rays_per_second() / 1e6)},
                     {"tasks", fmt::format("{} running, {} waiting{}", farm.tasks_running(),
                                           farm.tasks_waiting(), farm.queue_available() ? "" : " for Redis")},
                     {"disk", SizeText(farm.free_disk_bytes()) + " free"}}));
  });
}

}  // namespace bakefarm
