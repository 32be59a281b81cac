#include "coordinator/farm/job_run.h"

#include <absl/cleanup/cleanup.h>

#include "coordinator/farm/job_record.h"

namespace bakefarm {
namespace {

namespace fs = std::filesystem;

// A scene that kills the coordinator as it is read must not go on to kill each one that takes over. The
// size of a marker file counts the reads that never ended.
LoadedScene LoadCautiously(const v1::JobSpec& spec, const UploadStore& uploads, const fs::path& marker) {
  constexpr uint64_t kMostCrashes = 3;
  const uint64_t crashes = fs::exists(marker) ? fs::file_size(marker) : 0;
  const absl::Cleanup tidy = [&] {
    std::error_code ignored;
    fs::remove(marker, ignored);
  };
  if (crashes >= kMostCrashes) {
    throw std::runtime_error(
        fmt::format("the coordinator has died {} times while reading this scene", crashes));
  }
  FileWriter(marker).Append(std::string(crashes + 1, '!'));
  FileMap map;
  for (const v1::JobSpec::File& file : spec.files()) map[file.name()] = uploads.PathOf(file.sha256());
  ListedFiles files(std::move(map));
  return LoadScene(files, spec.scene(), spec.settings());
}

JobRun::Ending RunJob(const v1::Job& job, const Term& term, const UploadStore& uploads, Scheduler& scheduler,
                      LiveBake& live) {
  using Kind = JobRun::Ending::Kind;
  try {
    LoadedScene loaded = LoadCautiously(job.spec(), uploads, JobFolder(term, job) / "reading");
    fs::remove_all(JobOutput(term, job));
    fs::create_directory(JobOutput(term, job));
    OutputFolder output(JobOutput(term, job));
    live.controls.progress.SetReport(Bake(std::move(loaded), job.spec().settings(),
                                          term.Checkpoints() / CheckpointName(job.spec()), output, scheduler,
                                          live));
    return {Kind::kSucceeded};
  } catch (const Cancelled&) {
    return {Kind::kStopped};
  } catch (const InputError& error) {
    return {Kind::kBadInput, error.what()};
  } catch (const std::exception& error) {
    return {IsDiskFull(error) ? Kind::kDiskFull : Kind::kFailed, error.what()};
  }
}

}  // namespace

JobRun::JobRun(const v1::Job& job, const Term& term, const UploadStore& uploads, Scheduler& scheduler,
               const std::function<void()>& on_end) {
  live_->controls.priority = job.priority();
  thread_ = std::jthread([this, job, term, uploads, &scheduler, on_end] {
    ending_ = RunJob(job, term, uploads, scheduler, *live_);
    ended_ = true;
    on_end();
  });
}

}  // namespace bakefarm
