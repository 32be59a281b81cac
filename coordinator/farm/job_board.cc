// The orders that clients give. job_supervisor.cc has what the board does by itself.

#include "coordinator/farm/job_board.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <google/protobuf/util/time_util.h>

#include "common/monitor/log.h"
#include "coordinator/farm/job_record.h"
#include "coordinator/farm/refusal.h"
#include "coordinator/rebake/earlier_bake.h"

namespace bakefarm {
namespace {

using google::protobuf::util::TimeUtil;

int64_t CreatedAt(const v1::Job& job) { return TimeUtil::TimestampToMicroseconds(job.create_time()); }

[[noreturn]] void RefuseInState(const v1::Job& job, v1::Job::State state, std::string_view consequence) {
  throw Refusal(grpc::FAILED_PRECONDITION, "job {} is in the state {}, so {}", job.id(),
                absl::AsciiStrToLower(v1::Job::State_Name(state)), consequence);
}

}  // namespace

v1::Job::State JobBoard::Entry::State() const {
  if (record.state() != v1::Job::QUEUED) return record.state();
  if (setback) return v1::Job::PAUSED;
  return run && !run->IsStopping() ? v1::Job::RUNNING : v1::Job::QUEUED;
}

v1::Job JobBoard::Entry::View(bool brief) const {
  v1::Job job = record;
  job.clear_spec();
  job.set_state(State());
  if (setback) job.set_message(setback->message);
  if (job.state() == v1::Job::RUNNING) {
    *job.mutable_progress() = run->Live()->controls.progress.Snapshot();
    *job.mutable_report() = run->Live()->controls.progress.Report();
    job.set_has_draft(run->Live()->draft.IsOpen());
  } else {
    job.mutable_progress()->clear_seconds_left();
  }
  if (brief) {
    job.clear_report();
    job.mutable_progress()->clear_tiles();
  }
  return job;
}

JobBoard::JobBoard(Term term, Scheduler& scheduler, const FarmLimits& limits,
                   std::optional<redis::JobMirror> mirror)
    : term_(std::move(term)),
      uploads_(term_, limits.upload_bytes),
      scheduler_(scheduler),
      limits_(limits),
      mirror_(std::move(mirror)) {
  for (v1::Job& record : LoadJobRecords(term_)) Add(std::move(record));
  for (const auto& [id, mirrored] : mirror_ ? mirror_->Read() : std::map<std::string, v1::Job>()) {
    if (times_.contains(id) && !IsOver(At(id).record)) {
      *At(id).record.mutable_progress() = mirrored.progress();
    }
  }
  supervisor_ = std::jthread([this](const std::stop_token& stop) { Supervise(stop); });
}

JobBoard::Entry& JobBoard::Add(v1::Job record) {
  int64_t time = CreatedAt(record);
  while (entries_.contains(time)) ++time;
  times_[record.id()] = time;
  std::string checkpoint = CheckpointName(record.spec());
  return entries_[time] = {std::move(record), std::move(checkpoint)};
}

JobBoard::Entry& JobBoard::At(const std::string& id) {
  const auto found = times_.find(id);
  if (found == times_.end()) throw Refusal(grpc::NOT_FOUND, "there is no job \"{}\"", id.substr(0, 64));
  return entries_.at(found->second);
}

v1::Job JobBoard::Amend(Entry& entry, const std::function<void(v1::Job&)>& change) {
  v1::Job record = entry.record;
  if (entry.run) *record.mutable_progress() = entry.run->Live()->controls.progress.Snapshot();
  change(record);
  if (!IsOver(record)) record.clear_finish_time();
  if (IsOver(record) && !record.has_finish_time()) *record.mutable_finish_time() = PreciseTimestamp();
  SaveJobRecord(term_, record);
  if (record.state() != entry.record.state()) {
    Log(Level::kInfo, "job " + absl::AsciiStrToLower(v1::Job::State_Name(record.state())),
        {{"job", record.id()}, {"message", record.message()}});
  }
  entry.record = std::move(record);
  entry.setback.reset();
  if (entry.run) entry.run->Live()->controls.priority = entry.record.priority();
  Admit();
  changed_.notify_all();
  return entry.View(false);
}

v1::Job JobBoard::Submit(const v1::SubmitJobRequest& request) {
  v1::Job record = NewJobRecord(request);
  const std::scoped_lock lock(mutex_);
  if (times_.contains(record.id())) {
    const Entry& known = At(record.id());
    if (known.record.spec().SerializeAsString() == record.spec().SerializeAsString()) {
      return known.View(false);
    }
    throw Refusal(grpc::ALREADY_EXISTS, "job {} has this request id, and other files or settings",
                  record.id());
  }
  const auto unfinished =
      std::ranges::count_if(entries_, [](const auto& entry) { return !IsOver(entry.second.record); });
  if (std::cmp_greater_equal(unfinished, limits_.unfinished_jobs)) {
    throw Refusal(grpc::RESOURCE_EXHAUSTED,
                  "the farm has its limit of {} unfinished jobs (its --max-queued-jobs)",
                  limits_.unfinished_jobs);
  }
  if (const std::string& earlier = record.spec().earlier_job();
      !earlier.empty() && At(earlier).record.state() != v1::Job::SUCCEEDED) {
    throw Refusal(grpc::FAILED_PRECONDITION, "the earlier job {} has not succeeded", earlier);
  }
  for (const v1::JobSpec::File& file : record.spec().files()) {
    if (!uploads_.Refresh(file.sha256())) {
      throw Refusal(grpc::FAILED_PRECONDITION, "\"{}\" has not been uploaded", file.name());
    }
  }
  *record.mutable_create_time() = PreciseTimestamp();
  if (!record.spec().earlier_job().empty()) {
    AdoptFinishedBake(term_.Checkpoints() / At(record.spec().earlier_job()).checkpoint,
                      term_.Checkpoints() / CheckpointName(record.spec()));
  }
  SaveJobRecord(term_, record);
  Log(Level::kInfo, "job submitted", {{"job", record.id()}, {"name", record.name()}});
  const Entry& entry = Add(std::move(record));
  Admit();
  return entry.View(false);
}

v1::Job JobBoard::Pause(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  Entry& entry = At(id);
  if (IsOver(entry.record)) RefuseInState(entry.record, entry.State(), "it cannot be paused");
  return Amend(entry, [](v1::Job& job) { job.set_state(v1::Job::PAUSED); });
}

v1::Job JobBoard::Resume(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  Entry& entry = At(id);
  if (entry.State() == v1::Job::SUCCEEDED) return entry.View(false);
  return Amend(entry, [](v1::Job& job) {
    job.set_state(v1::Job::QUEUED);
    job.clear_message();
    job.clear_bad_input();
  });
}

v1::Job JobBoard::Cancel(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  Entry& entry = At(id);
  if (IsOver(entry.record) && entry.State() != v1::Job::CANCELLED) {
    RefuseInState(entry.record, entry.State(), "it cannot be cancelled");
  }
  return Amend(entry, [](v1::Job& job) { job.set_state(v1::Job::CANCELLED); });
}

v1::Job JobBoard::SetPriority(const std::string& id, int priority) {
  CheckPriority(priority);
  const std::scoped_lock lock(mutex_);
  return Amend(At(id), [&](v1::Job& job) { job.set_priority(priority); });
}

void JobBoard::Delete(const std::string& id) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !At(id).run || !At(id).run->IsStopping(); });
  const Entry& entry = At(id);
  if (entry.State() == v1::Job::QUEUED || entry.State() == v1::Job::RUNNING) {
    RefuseInState(entry.record, entry.State(), "cancel it first");
  }
  Remove(entry);
  next_collection_ = {};
  needs_attention_ = true;
  changed_.notify_all();
}

void JobBoard::Remove(const Entry& entry) {
  const std::string id = entry.record.id();
  term_.Discard(JobFolder(term_, entry.record));
  entries_.erase(times_.extract(id).mapped());
  Log(Level::kInfo, "job deleted", {{"job", id}});
}

v1::Job JobBoard::Get(const std::string& id, bool with_spec) {
  const std::scoped_lock lock(mutex_);
  v1::Job job = At(id).View(false);
  if (with_spec) *job.mutable_spec() = At(id).record.spec();
  return job;
}

v1::Job JobBoard::Await(const std::string& id, v1::Job::State known, Duration patience) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, patience, [&] { return At(id).State() != known; });
  return At(id).View(false);
}

v1::ListJobsResponse JobBoard::List(const v1::ListJobsRequest& request) {
  int64_t before = INT64_MAX;
  if (!request.page_token().empty() && !absl::SimpleAtoi(request.page_token(), &before)) {
    throw InputError("the page token is not one that this farm gave");
  }
  const std::scoped_lock lock(mutex_);
  v1::ListJobsResponse list;
  int64_t last = 0;
  for (const auto& [time, entry] : entries_) {
    const bool in_state = request.states().empty() || std::ranges::count(request.states(), entry.State()) > 0;
    if (!in_state || !(absl::StrContainsIgnoreCase(entry.record.name(), request.name_contains()) ||
                       entry.record.id().starts_with(request.name_contains()))) {
      continue;
    }
    list.set_total(list.total() + 1);
    if (time >= before) continue;
    if (list.jobs_size() < PageSize(request.page_size())) {
      *list.add_jobs() = entry.View(true);
      last = time;
    } else if (list.next_page_token().empty()) {
      list.set_next_page_token(std::to_string(last));
    }
  }
  return list;
}

std::map<v1::Job::State, uint32_t> JobBoard::CountByState() {
  const std::scoped_lock lock(mutex_);
  std::map<v1::Job::State, uint32_t> counts;
  for (const auto& [time, entry] : entries_) ++counts[entry.State()];
  return counts;
}

std::shared_ptr<BakeFiles> JobBoard::Files(const std::string& id, bool allow_draft) {
  const std::scoped_lock lock(mutex_);
  const Entry& entry = At(id);
  if (entry.State() == v1::Job::SUCCEEDED) {
    return std::make_shared<FinishedFiles>(JobOutput(term_, entry.record));
  }
  if (!allow_draft || entry.State() != v1::Job::RUNNING) {
    RefuseInState(entry.record, entry.State(), "it has no output");
  }
  const std::shared_ptr<LiveBake>& live = entry.run->Live();
  if (!live->draft.IsOpen()) {
    throw Refusal(grpc::FAILED_PRECONDITION, "job {} has not finished its first pass", id);
  }
  return {live, &live->draft};
}

}  // namespace bakefarm
