#include "coordinator/farm/job_record.h"

#include <google/protobuf/util/time_util.h>

#include <algorithm>
#include <set>

#include "common/blob/sha256.h"
#include "common/errors.h"
#include "common/monitor/log.h"
#include "common/settings/schema.h"
#include "common/version.h"
#include "coordinator/farm/refusal.h"
#include "coordinator/import/file_source.h"

namespace bakefarm {
namespace {

namespace fs = std::filesystem;

constexpr const char* kRecordFile = "job.pb";
constexpr int kMostFiles = 100'000;
constexpr size_t kLongestJobName = 256;
constexpr size_t kLongestFileName = 4096;
constexpr int kHighestPriority = 1000;
constexpr size_t kIdDigits = 12;

v1::JobSpec Canonical(const v1::JobSpec& given) {
  if (given.files_size() > kMostFiles) {
    throw Refusal(grpc::RESOURCE_EXHAUSTED, "the job has {} files, and the limit is {}", given.files_size(),
                  kMostFiles);
  }
  std::map<std::string, std::string> files;
  for (const v1::JobSpec::File& file : given.files()) {
    if (file.name().size() > kLongestFileName) {
      throw InputError("a file's name is over {} bytes long", kLongestFileName);
    }
    if (files.try_emplace(FileSource::Key(file.name()), file.sha256()).first->second != file.sha256()) {
      throw InputError("two different files are named \"{}\"", file.name());
    }
  }
  std::set<std::string> scenes;
  for (const fs::path& scene : ScenesOf(given)) {
    if (!files.contains(FileSource::Key(scene))) {
      throw InputError("the scene \"{}\" is not among the job's files",
                       scene.string().substr(0, kLongestFileName));
    }
    scenes.insert(FileSource::Key(scene));
  }
  v1::JobSpec spec;
  spec.set_scene(*scenes.begin());
  spec.mutable_more_scenes()->Assign(std::next(scenes.begin()), scenes.end());
  for (const auto& [name, sha256] : files) {
    v1::JobSpec::File& file = *spec.add_files();
    file.set_name(name);
    file.set_sha256(sha256);
  }
  spec.set_earlier_job(given.earlier_job());
  *spec.mutable_settings() = ForFarm(given.settings());
  schema::Validate(spec.settings());
  return spec;
}

}  // namespace

std::vector<fs::path> ScenesOf(const v1::JobSpec& spec) {
  std::vector<fs::path> scenes = {spec.scene()};
  scenes.insert(scenes.end(), spec.more_scenes().begin(), spec.more_scenes().end());
  return scenes;
}

void CheckPriority(int priority) {
  if (priority < -kHighestPriority || priority > kHighestPriority) {
    throw InputError("a priority is from {} to {}, not {}", -kHighestPriority, kHighestPriority, priority);
  }
}

v1::Job NewJobRecord(const v1::SubmitJobRequest& request) {
  CheckPriority(request.priority());
  if (request.name().size() > kLongestJobName) {
    throw InputError("the job's name is over {} bytes long", kLongestJobName);
  }
  v1::Job job;
  *job.mutable_spec() = Canonical(request.spec());
  // After an upgrade the same spec bakes to other bytes, so it must not find the old job.
  const std::string seed =
      request.request_id().empty()
          ? fmt::format("spec {} {} {}", kVersion, kTaskRevision, job.spec().SerializeAsString())
          : "id " + request.request_id();
  job.set_id(Sha256().Add(seed).Hex().substr(0, kIdDigits));
  job.set_name(request.name().empty() ? fs::path(job.spec().scene()).filename().string() : request.name());
  job.set_priority(request.priority());
  job.set_state(v1::Job::QUEUED);
  return job;
}

std::string CheckpointName(const v1::JobSpec& spec) {
  v1::JobSpec shared = spec;
  *shared.mutable_settings() = SampleSettings(spec.settings());
  return Sha256().Add(shared.SerializeAsString()).Hex();
}

google::protobuf::Timestamp PreciseTimestamp() {
  return google::protobuf::util::TimeUtil::MicrosecondsToTimestamp(
      std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1));
}

void SaveJobRecord(const Term& term, const v1::Job& job) {
  if (fs::create_directory(JobFolder(term, job))) SyncFolder(term.Jobs());
  ReplaceFile(JobFolder(term, job) / kRecordFile, job.SerializeAsString());
}

std::vector<v1::Job> LoadJobRecords(const Term& term) {
  std::vector<v1::Job> jobs;
  for (const fs::path& folder : fs::directory_iterator(term.Jobs())) {
    if (!fs::exists(folder / kRecordFile)) continue;  // Its submission was cut short, and never answered.
    if (v1::Job job; job.ParseFromString(ReadFile(folder / kRecordFile)) && job.id() == folder.filename()) {
      jobs.push_back(std::move(job));
    } else {
      Log(Level::kError, "job record is damaged", {{"folder", folder.string()}});
    }
  }
  return jobs;
}

}  // namespace bakefarm
