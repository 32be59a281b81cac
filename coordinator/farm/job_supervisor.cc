// What a JobBoard does by itself: it starts and stops jobs, records how they end, and collects old ones.

#include <google/protobuf/util/time_util.h>

#include <ranges>
#include <set>

#include "common/monitor/log.h"
#include "coordinator/farm/job_board.h"
#include "coordinator/farm/job_record.h"

namespace bakefarm {
namespace {

namespace fs = std::filesystem;

constexpr Duration kRound = std::chrono::seconds(1);
constexpr Duration kCollectionInterval = std::chrono::minutes(1);
constexpr Duration kUploadGrace = std::chrono::hours(1);  // For its job to be submitted.
// A quota does not show in the free space, so a job that was set back is also tried again after a while.
constexpr Duration kSetbackRetry = std::chrono::minutes(1);
constexpr uint64_t kRoomWorthTrying = uint64_t{1024} * 1024;
constexpr const char* kDiskFull = "The farm's disk is full. The job will go on when there is room.";

}  // namespace

void JobBoard::Wake() {
  const std::scoped_lock lock(mutex_);
  needs_attention_ = true;
  changed_.notify_all();
}

void JobBoard::Supervise(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    std::vector<std::unique_ptr<JobRun>> ended;  // Joined outside the lock, which they take as they end.
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, stop, kRound, [&] { return std::exchange(needs_attention_, false); });
    std::vector<v1::Job> unfinished;
    for (auto& [time, entry] : entries_) {
      if (const JobRun::Ending* ending = entry.run ? entry.run->GetEnding() : nullptr) {
        Reap(entry, *ending);
        ended.push_back(std::move(entry.run));
      }
      if (entry.setback && (term_.FreeBytes() > entry.setback->free_bytes + kRoomWorthTrying ||
                            Now() > entry.setback->since + kSetbackRetry)) {
        entry.setback.reset();
      }
      if (mirror_ && !IsOver(entry.record)) unfinished.push_back(entry.View(true));
    }
    Admit();
    changed_.notify_all();
    const bool collect = Now() >= next_collection_;
    if (collect) next_collection_ = Now() + std::min(kCollectionInterval, limits_.keep_jobs);
    lock.unlock();

    if (mirror_) mirror_->Write(unfinished);
    try {
      if (collect) Collect();
    } catch (const std::system_error& error) {
      Log(Level::kWarning, "old data not collected", {{"cause", error.what()}});
    }
  }
}

void JobBoard::Reap(Entry& entry, const JobRun::Ending& ending) {
  using Kind = JobRun::Ending::Kind;
  Progress& progress = entry.run->Live()->controls.progress;
  if (entry.record.state() != v1::Job::QUEUED) return;
  *entry.record.mutable_progress() = progress.Snapshot();
  *entry.record.mutable_report() = progress.Report();
  if (ending.kind == Kind::kStopped) return;
  std::string setback = kDiskFull;
  try {
    if (ending.kind != Kind::kDiskFull) {
      Amend(entry, [&](v1::Job& job) {
        job.set_state(ending.kind == Kind::kSucceeded ? v1::Job::SUCCEEDED : v1::Job::FAILED);
        job.set_message(ending.message);
        job.set_bad_input(ending.kind == Kind::kBadInput);
        if (ending.kind == Kind::kSucceeded) job.mutable_progress()->set_fraction(1);
      });
      return;
    }
  } catch (const std::system_error& error) {
    if (!IsDiskFull(error)) setback = fmt::format("The farm cannot write its data: {}", error.what());
  }
  Log(Level::kError, "job set back", {{"job", entry.record.id()}, {"message", setback}});
  entry.setback = {setback, term_.FreeBytes(), Now()};
}

// The most urgent jobs run, and any other gives way: it loses only the tasks in flight. Jobs that share a
// checkpoint take turns, as the later one then has little left to do.
void JobBoard::Admit() {
  std::vector<Entry*> queued;
  std::set<std::string> in_use;
  size_t running = 0;
  for (auto& [time, entry] : entries_ | std::views::reverse) {
    if (entry.record.state() == v1::Job::QUEUED && !entry.setback) queued.push_back(&entry);
    if (!entry.run) continue;
    if (entry.record.state() != v1::Job::QUEUED) entry.run->Stop();
    in_use.insert(entry.checkpoint);
    ++running;
  }
  std::ranges::stable_sort(queued, std::greater(), [](const Entry* entry) {
    return std::pair(entry->record.priority(), entry->run != nullptr);
  });
  std::set<std::string> chosen;
  for (Entry* entry : queued) {
    if (closed_ || chosen.size() == limits_.running_jobs || !chosen.insert(entry->checkpoint).second) {
      if (entry->run) entry->run->Stop();
    } else if (running < limits_.running_jobs && in_use.insert(entry->checkpoint).second) {
      entry->run = std::make_unique<JobRun>(entry->record, term_, uploads_, scheduler_, [this] { Wake(); });
      ++running;
      Log(Level::kInfo, "job started", {{"job", entry->record.id()}});
    }
  }
}

void JobBoard::Collect() {
  using google::protobuf::util::TimeUtil;
  const std::vector<fs::path> checkpoints(fs::directory_iterator(term_.Checkpoints()), {});
  const std::vector<fs::path> uploads(fs::directory_iterator(term_.Uploads()), {});
  {
    const std::scoped_lock lock(mutex_);
    const google::protobuf::Timestamp expiry =
        PreciseTimestamp() - TimeUtil::MillisecondsToDuration(Milliseconds(limits_.keep_jobs));
    std::set<std::string> needed;
    for (auto next = entries_.begin(); next != entries_.end();) {
      const Entry& entry = (next++)->second;
      if (IsOver(entry.record) && !entry.run && entry.record.finish_time() < expiry) {
        Remove(entry);
        continue;
      }
      needed.insert(entry.checkpoint);
      for (const v1::JobSpec::File& file : entry.record.spec().files()) needed.insert(file.sha256());
    }
    for (const fs::path& checkpoint : checkpoints) {
      if (!needed.contains(checkpoint.filename())) term_.Discard(checkpoint);
    }
    const auto old = fs::file_time_type::clock::now() - kUploadGrace;
    for (const fs::path& upload : uploads) {
      if (!needed.contains(upload.filename()) && fs::last_write_time(upload) < old) term_.Discard(upload);
    }
  }
  term_.EmptyTrash();
}

void JobBoard::Close() {
  supervisor_ = {};
  std::vector<std::unique_ptr<JobRun>> runs;
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  Admit();
  for (auto& [time, entry] : entries_) {
    if (entry.run) runs.push_back(std::move(entry.run));
  }
  changed_.notify_all();
}

}  // namespace bakefarm
