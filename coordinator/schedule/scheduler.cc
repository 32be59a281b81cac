#include "coordinator/schedule/scheduler.h"

#include <algorithm>

#include "coordinator/schedule/task_request.h"
#include "proto/worker_api.pb.h"

namespace bakefarm {

void Scheduler::Enqueue(const void* job, std::shared_ptr<const TaskRequest> request, OnOutcome on_outcome) {
  const std::scoped_lock lock(mutex_);
  waiting_.push_back({job, std::move(request), std::move(on_outcome)});
  work_ready_.notify_one();
}

void Scheduler::Drop(const void* job) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(waiting_, [&](const Entry& entry) { return entry.job == job; });
  std::erase_if(leased_, [&](const auto& entry) { return entry.second.job == job; });
}

bool Scheduler::Lease(std::chrono::milliseconds patience, pb::Lease& lease) {
  std::unique_lock lock(mutex_);
  work_ready_.wait_for(lock, patience, [&] { return closed_ || !waiting_.empty(); });
  if (waiting_.empty()) return false;
  const std::shared_ptr<const TaskRequest> request = waiting_.front().request;
  lease.set_id(++last_lease_id_);
  leased_.emplace(lease.id(), std::move(waiting_.front()));
  waiting_.pop_front();
  lock.unlock();

  *lease.mutable_task() = request->task;
  for (const Blob& blob : request->attached) lease.add_attachments(blob.Bytes());
  return true;
}

void Scheduler::Complete(pb::Outcome outcome) {
  const std::scoped_lock lock(mutex_);
  if (const auto entry = leased_.extract(outcome.lease_id())) entry.mapped().on_outcome(std::move(outcome));
}

std::optional<Blob> Scheduler::FindBlob(const Digest& id) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [lease_id, entry] : leased_) {
    const auto found = std::ranges::find(entry.request->shared, id, &Blob::Id);
    if (found != entry.request->shared.end()) return *found;
  }
  return std::nullopt;
}

void Scheduler::Close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  work_ready_.notify_all();
}

}  // namespace bakefarm
