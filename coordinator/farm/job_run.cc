#include "coordinator/farm/job_run.h"

#include <fstream>

#include "common/text/utf8.h"
#include "coordinator/farm/job_record.h"

namespace bakefarm {
namespace {

namespace fs = std::filesystem;

// A job that kills its coordinator, as by using up its memory, must not go on to kill each one that takes
// over. A marker file counts the runs that neither ended nor added to the checkpoint.
class CrashGuard {
 public:
  CrashGuard(fs::path marker, const fs::path& checkpoint) : marker_(std::move(marker)) {
    constexpr int64_t kMostCrashes = 4;
    std::error_code missing;
    const int64_t segments = std::distance(fs::directory_iterator(checkpoint, missing), {});
    int64_t crashes = 0;
    int64_t segments_before = 0;
    std::ifstream(marker_) >> crashes >> segments_before;
    if (segments > segments_before) crashes = 0;
    if (crashes >= kMostCrashes) {
      fs::remove(marker_);
      throw std::runtime_error(fmt::format(
          "the coordinator died {} times in a row while this job made no headway. It may need more memory",
          crashes));
    }
    FileWriter(marker_).Append(fmt::format("{} {}", crashes + 1, segments));
  }
  CrashGuard(const CrashGuard&) = delete;
  CrashGuard& operator=(const CrashGuard&) = delete;
  ~CrashGuard() {
    std::error_code ignored;
    fs::remove(marker_, ignored);
  }

 private:
  fs::path marker_;
};

LoadedScene LoadUploaded(const v1::JobSpec& spec, const UploadStore& uploads) {
  FileMap map;
  for (const v1::JobSpec::File& file : spec.files()) map[file.name()] = uploads.PathOf(file.sha256());
  ListedFiles files(std::move(map));
  return LoadScene(files, ScenesOf(spec), spec.settings());
}

JobRun::Ending RunJob(const v1::Job& job, const Term& term, const UploadStore& uploads, Scheduler& scheduler,
                      LiveBake& live) {
  using Kind = JobRun::Ending::Kind;
  try {
    const fs::path checkpoint = term.Checkpoints() / CheckpointName(job.spec());
    const CrashGuard guard(JobFolder(term, job) / "running", checkpoint);
    LoadedScene loaded = LoadUploaded(job.spec(), uploads);
    fs::remove_all(JobOutput(term, job));
    fs::create_directory(JobOutput(term, job));
    OutputFolder output(JobOutput(term, job));
    live.controls.progress.SetReport(
        Bake(std::move(loaded), job.spec().settings(), checkpoint, output, scheduler, live));
    return {Kind::kSucceeded};
  } catch (const Cancelled&) {
    return {Kind::kStopped};
  } catch (const InputError& error) {
    return {Kind::kBadInput, ValidUtf8(error.what())};
  } catch (const std::exception& error) {
    return {IsDiskFull(error) ? Kind::kDiskFull : Kind::kFailed, ValidUtf8(error.what())};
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
