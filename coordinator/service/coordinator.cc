#include "coordinator/service/coordinator.h"

#include <absl/strings/ascii.h>

#include "common/blob/stored_blob.h"
#include "common/monitor/log.h"
#include "common/system/process.h"
#include "common/version.h"
#include "coordinator/redis/stream_queue.h"
#include "coordinator/schedule/memory_queue.h"

namespace bakefarm {
namespace {

constexpr int kRenewalsPerLease = 10;

CoordinatorOptions Checked(CoordinatorOptions options) {
  const auto& [client, worker] = options.tokens;
  if (static_cast<bool>(client) != static_cast<bool>(worker)) {
    throw InputError("there is a {} token, so there must be a {} token too", client ? "client" : "worker",
                     client ? "worker" : "client");
  }
  if (client && client.Admits(worker.Header())) {
    throw InputError("the client token and the worker token must differ");
  }
  for (const Address& address : {options.listen, options.http.address}) {
    CheckExposure(address, static_cast<bool>(client), options.tls);
  }
  return options;
}

std::optional<redis::FarmKeys> KeysFor(const CoordinatorOptions& options, const DataFolder& folder) {
  if (!options.redis) return std::nullopt;
  return redis::FarmKeys{*options.redis, folder.FarmId(), HostName() + "-" + RandomHex(12)};
}

std::unique_ptr<TaskQueue> QueueFor(const std::optional<redis::FarmKeys>& keys) {
  if (keys) return std::make_unique<redis::StreamQueue>(*keys);
  return std::make_unique<MemoryQueue>();
}

// With a zero for each state that nothing is in, so that no series comes and goes.
template <typename State>
std::map<std::string, double> ByStateName(const std::map<State, uint32_t>& counts) {
  const google::protobuf::EnumDescriptor& states = *google::protobuf::GetEnumDescriptor<State>();
  std::map<std::string, double> named;
  for (int i = 1; i < states.value_count(); ++i) {
    const auto found = counts.find(static_cast<State>(states.value(i)->number()));
    named[absl::AsciiStrToLower(states.value(i)->name())] = found == counts.end() ? 0 : found->second;
  }
  return named;
}

}  // namespace

Coordinator::Coordinator(CoordinatorOptions options)
    : options_(Checked(std::move(options))),
      folder_(options_.data, options_.redis.has_value()),
      keys_(KeysFor(options_, folder_)),
      queue_(QueueFor(keys_)),
      scheduler_(*queue_, options_.task_lease),
      workers_(scheduler_),
      jobs_(scheduler_),
      rpc_({&workers_, &jobs_}, options_.listen, options_.tokens, options_.tls),
      site_(kDashboardPage, options_.tokens.client, rpc_.InProcessChannel(), FilesOfJobs(jobs_)),
      http_(options_.http, options_.tls, [this](const HttpRequest& request) { return Serve(request); }) {
  SetSpillFolder(options_.data);
  if (keys_) lease_.emplace(*keys_, options_.leader_lease);
  rpc_.SetHealthy(false);
  Log(Level::kInfo, "listening",
      {{"grpc", rpc_.Bound().Text()}, {"http", http_.Url()}, {"version", kVersion}});
}

std::optional<bool> Coordinator::HoldsLease() {
  if (!lease_) return true;
  try {
    const bool held = lease_->Hold();
    if (!redis_up_.exchange(true)) Log(Level::kInfo, "redis is back");
    return held;
  } catch (const QueueError& error) {
    if (redis_up_.exchange(false)) Log(Level::kError, "redis is unavailable", {{"cause", error.what()}});
    return std::nullopt;
  }
}

// Without Redis nobody else can take over, so a leader stays one until it learns of another.
void Coordinator::Run(const std::stop_token& stop) {
  do {
    const std::optional<bool> held = HoldsLease();
    jobs_.SetRedisUp(held.has_value());
    const std::shared_ptr<JobBoard> board = jobs_.Board();
    if (board && (held == false || !board->GetTerm().IsCurrent())) {
      StepDown();
    } else if (!board && held == true) {
      TakeOver();
    }
  } while (Sleep(options_.leader_lease / kRenewalsPerLease, stop));
  StepDown();
  try {
    if (lease_) lease_->Release();
  } catch (const QueueError&) {
    return;  // It was not ours, or it will run out.
  }
}

void Coordinator::TakeOver() {
  try {
    if (lease_) lease_->DeleteOldTasks();
  } catch (const QueueError&) {
    return;  // The next round will see why.
  }
  const Term term = folder_.BeginTerm();
  // Many records on a slow disk may take longer than the lease.
  auto loading = std::async(std::launch::async, [&] {
    return std::make_shared<JobBoard>(term, scheduler_, options_.limits,
                                      keys_ ? std::optional<redis::JobMirror>(*keys_) : std::nullopt);
  });
  while (loading.wait_for(options_.leader_lease / kRenewalsPerLease) != std::future_status::ready) {
    HoldsLease();
  }
  try {
    jobs_.SetBoard(loading.get());
  } catch (const std::system_error&) {
    if (term.IsCurrent()) throw;
    return;  // Another coordinator took the folder meanwhile.
  }
  scheduler_.ForgetWorkers();
  workers_.SetServing(true);
  rpc_.SetHealthy(true);
  Log(Level::kInfo, "leading", {{"term", term.Name()}});
}

void Coordinator::StepDown() {
  const std::shared_ptr<JobBoard> board = jobs_.Board();
  if (!board) return;
  jobs_.SetBoard(nullptr);
  workers_.SetServing(false);
  rpc_.SetHealthy(false);
  board->Close();
  Log(Level::kInfo, "no longer leading", {{"term", board->GetTerm().Name()}});
}

Metrics Coordinator::Measure() {
  const std::shared_ptr<JobBoard> board = jobs_.Board();
  const SchedulerCounts counts = scheduler_.Counts();
  Metrics metrics;
  metrics.AddGauge("leader", "Whether this coordinator leads.", board ? 1 : 0);
  metrics.AddGauge("queue_available", "Whether Redis answers, if there is one.", redis_up_ ? 1 : 0);
  metrics.AddGauge("coordinator_memory_bytes", "Resident memory.", static_cast<double>(MemoryBytes()));
  metrics.AddCounter("tasks_done_total", "Results merged.", counts.tasks_done);
  metrics.AddCounter("tasks_failed_total", "Tries that failed, or whose result did not pass its checks.",
                     counts.tasks_failed);
  metrics.AddCounter("leases_expired_total", "Leases that a worker stopped renewing.", counts.leases_expired);
  metrics.AddCounter("backup_tasks_total", "Second copies of slow tasks.", counts.backups);
  metrics.AddCounter("rays_total", "Rays traced for the merged results.", counts.rays);
  metrics.AddHistogram("lease_seconds", "Time to take a result and hand out a ready task.",
                       workers_.LeaseSeconds());
  if (!board) return metrics;
  metrics.AddGauges("jobs", "Jobs in each state.", "state", ByStateName(board->CountByState()));
  metrics.AddGauges("workers", "Workers in each state.", "state", ByStateName(counts.workers));
  metrics.AddGauge("threads", "Threads of the workers that take tasks.", static_cast<double>(counts.threads));
  metrics.AddGauge("tasks_waiting", "Tasks that no worker holds.", static_cast<double>(counts.waiting));
  metrics.AddGauge("tasks_running", "Tasks that a worker holds.", static_cast<double>(counts.running));
  metrics.AddGauge("data_free_bytes", "Room left for the data folder.",
                   static_cast<double>(board->GetTerm().FreeBytes()));
  return metrics;
}

HttpResponse Coordinator::Serve(const HttpRequest& request) {
  if (request.path == "/metrics") return Measure().Response();
  if (request.path == "/healthz") return {200, "ok\n"};
  if (request.path == "/readyz") {
    return jobs_.Board() ? HttpResponse{200, "leading\n"} : HttpResponse{503, "standing by\n"};
  }
  return site_.Serve(request);
}

}  // namespace bakefarm
