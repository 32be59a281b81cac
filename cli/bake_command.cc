#include <future>
#include <iostream>

#include "cli/commands.h"
#include "cli/dry_run.h"
#include "cli/ending.h"
#include "cli/farm_client.h"
#include "cli/flags.h"
#include "cli/local_farm.h"
#include "cli/viewer.h"
#include "common/settings/values.h"
#include "common/system/process.h"
#include "coordinator/bake.h"
#include "coordinator/import/scene_labels.h"
#include "worker/gpu/open_gpu.h"

namespace bakefarm {
namespace {

constexpr const char* kBakeFooter = R"(Examples:
  bakefarm bake level.glb -o out
  bakefarm bake level.glb -o out --sky sunset.hdr --texel-size 0.1 --quality final
  bakefarm bake cells/*.glb -o out
  bakefarm bake level.glb --texel-size 0.05 --dry-run
  bakefarm bake level.glb -o out --view
  bakefarm bake level.glb -o out --coordinator farm:7700

Run the same command again to resume a stopped bake, or with a higher --quality to refine it.
Exit status: 0 on success, 2 for bad input or flags, 1 for any other failure.)";

class BakeCommand {
 public:
  explicit BakeCommand(CLI::App& command) {
    command.footer(kBakeFooter);
    command.add_option("scene", scenes_, ".glb, .gltf, .obj or .fbx files, baked as one scene")
        ->required()
        ->type_name("");
    command.add_option("-o,--output", folder_, "Folder for the lightmaps, scene, manifest and checkpoint")
        ->type_name("FOLDER");
    command.add_flag("--json", json_, "Print the job, or the estimate, as JSON on standard output");
    flags_.AddTo(command);
    farm_ = link_.AddTo(command, kClientTokenVariable, "Bake on a farm instead of in this process");
    for (CLI::Option* option :
         {command.add_flag("--detach", detach_, "Print the job's id, and do not wait for it"),
          command.add_option("--priority", priority_, "From -1000 to 1000. Default: 0")->type_name("N"),
          command.add_option("--name", name_, "For people. Default: the scene's")->type_name("TEXT"),
          command.add_option("--earlier-job", earlier_job_, "Bake only what differs from this job's scene")
              ->type_name("ID"),
          command
              .add_option("--request-id", request_id_,
                          "Bakes with the same one are one job. Default: equal bakes are")
              ->type_name("TEXT")}) {
      option->needs(farm_)->group("Farm");
    }
    CLI::Option* view =
        command.add_flag("--view", view_, "Show the bake in a browser as it runs, and then until Ctrl-C");
    viewer_flags_.AddTo(command)->needs(view->excludes(farm_));
  }

  void Run() {
    settings_ = flags_.Resolve();
    if (settings_.dry_run()) return DryRun(scenes_, settings_, folder_, json_);
    if (folder_.empty() && !detach_) throw CLI::RequiredError("--output");
    if (settings_.has_stats()) WriteStats("");  // A bad path must not cost a bake.
    if (farm_->count() > 0) return RunOnFarm();
    ReuseFreedMemory();
    const std::shared_ptr<Offload> gpu =
        settings_.rays() == v1::RAYS_CUDA ? OpenGpu(WhenUnfit::kFail) : nullptr;
    LocalFarm farm(settings_.has_threads() ? settings_.threads() : UsableCores(),
                   settings_.has_memory_limit() ? settings_.memory_limit() : MachineMemoryBytes(), gpu.get());
    LiveBake live;
    std::unique_ptr<LocalViewer> viewer;
    if (view_) viewer = viewer_flags_.Serve({{folder_, &live}});
    std::future<v1::Report> bake = std::async(
        std::launch::async, [&] { return BakeFile(scenes_, settings_, folder_, farm.GetScheduler(), live); });
    RunAndExit([&] {
      Follow(bake, live.controls);
      if (!viewer) return;
      viewer->Finish();
      ServeUntilStopped();
    });
  }

 private:
  void Follow(std::future<v1::Report>& bake, JobControls& controls) const {
    constexpr auto kRefresh = std::chrono::milliseconds(100);
    constexpr auto kTimeToSave = std::chrono::milliseconds(1500);
    const std::stop_token stop = StopSignal();
    ProgressDisplay display(settings_.quiet());
    while (bake.wait_for(kRefresh) != std::future_status::ready && !stop.stop_requested()) {
      display.Update(controls.progress.Snapshot());
    }
    display.Clear();
    controls.stop.request_stop();
    v1::Job job;
    try {
      if (bake.wait_for(kTimeToSave) != std::future_status::ready) throw Cancelled();
      *job.mutable_report() = bake.get();
    } catch (const Cancelled&) {
      throw std::runtime_error("stopped. Run the same command to resume.");
    }
    job.set_state(v1::Job::SUCCEEDED);
    *job.mutable_progress() = controls.progress.Snapshot();
    job.mutable_progress()->set_fraction(1);
    Conclude(job, fmt::format("  memory  {} at its peak\n", SizeText(PeakMemoryBytes())));
  }

  void RunOnFarm() const {
    FarmClient client(link_.Connect(), settings_.quiet());
    DiskFiles files = FilesFor(scenes_, settings_);
    LoadScene(files, scenes_, settings_);  // Finds the side files, and most faults before anything is sent.
    std::optional<UsersFolder> folder;
    if (!detach_) folder.emplace(folder_, files.Located());

    v1::SubmitJobRequest request;
    request.set_name(name_);
    request.set_priority(priority_.value_or(0));
    request.set_request_id(request_id_);
    request.mutable_spec()->set_earlier_job(earlier_job_);
    request.mutable_spec()->set_scene(scenes_[0]);
    for (const auto& scene : std::span(scenes_).subspan(1)) request.mutable_spec()->add_more_scenes(scene);
    *request.mutable_spec()->mutable_settings() = ForFarm(settings_);
    client.Upload(files.Located(), *request.mutable_spec());
    v1::Job job = Revive(client, client.Call(&FarmClient::Stub::SubmitJob, request));
    if (!folder) {
      std::cout << (json_ ? JsonLine(job) : job.id() + "\n");
      return;
    }
    client.Display().Say(fmt::format("Job {}", job.id()));
    try {
      job = client.Watch(job.id());
      if (json_ && job.state() != v1::Job::SUCCEEDED) std::cout << JsonLine(job);
      ThrowUnlessSucceeded(job);
      client.Download(job.id(), false, folder->output);
    } catch (const Cancelled&) {
      throw std::runtime_error(fmt::format(
          "stopped, but job {0} goes on. Run the same command to wait for it, or: bakefarm jobs cancel {0}",
          job.id()));
    }
    Conclude(job, "");
  }

  // The farm may know the job already. The same command then carries on with it, as a local bake would.
  v1::Job Revive(FarmClient& client, v1::Job job) const {
    if (priority_ && *priority_ != job.priority()) {
      v1::SetJobPriorityRequest request;
      request.set_id(job.id());
      request.set_priority(*priority_);
      job = client.Call(&FarmClient::Stub::SetJobPriority, request);
    }
    const bool ended = job.state() == v1::Job::CANCELLED || job.state() == v1::Job::FAILED;
    return ended ? client.Call(&FarmClient::Stub::ResumeJob, NameOfJob(job.id())) : job;
  }

  void Conclude(const v1::Job& job, const std::string& more_lines) const {
    if (!settings_.quiet()) {
      std::cerr << Printable(fmt::format("Baked {} into {} in {}", NameOfScenes(scenes_), folder_.string(),
                                         DurationText(Seconds(Now() - begun_))))
                << "\n"
                << Summary(job.report(), job.progress()) << more_lines << Remarks(job.report());
    }
    if (json_) std::cout << JsonLine(job);
    if (settings_.has_stats()) WriteStats(StatsJson(job.report(), job.progress()));
  }

  // With no text, it only checks that it could. The output folder may not be there yet.
  void WriteStats(const std::string& text) const {
    const std::filesystem::path file = settings_.stats();
    std::error_code ignored;
    const bool taken = std::filesystem::is_regular_file(file, ignored) &&
                       std::filesystem::file_size(file) > 0 &&
                       !IsStatsJson(ReadFilePart(file, 0, kChunkBytes));
    if (text.empty() && (taken || IsOutputName(file.filename()))) {
      throw InputError("--stats: {} is not for statistics, and would be overwritten", file.string());
    }
    if (text.empty() && !std::filesystem::exists(folder_, ignored) &&
        file.parent_path().lexically_normal() / "" == folder_.lexically_normal() / "") {
      return;
    }
    if (!(std::ofstream(file, text.empty() ? std::ios::app : std::ios::trunc) << text << std::flush)) {
      throw InputError("--stats: {} cannot be written", file.string());
    }
  }

  ScenePaths scenes_;
  std::filesystem::path folder_;
  SettingFlags flags_;
  LinkFlags link_;
  ViewerFlags viewer_flags_;
  CLI::Option* farm_;
  bool json_ = false, detach_ = false, view_ = false;
  std::optional<int> priority_;
  std::string name_, request_id_, earlier_job_;
  Settings settings_;
  Time begun_ = Now();
};

}  // namespace

void AddBakeCommand(CLI::App& app) {
  AddCommand<BakeCommand>(app, "bake", "Bake a scene's light, here or on a farm");
}

}  // namespace bakefarm
