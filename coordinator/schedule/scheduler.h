#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "common/blob/blob.h"

namespace bakefarm {
namespace pb {
class Lease;
class Outcome;
}  // namespace pb

struct TaskRequest;

// Hands tasks to workers in the order that they were queued, and their outcomes back to their job.
class Scheduler {
 public:
  using OnOutcome = std::function<void(pb::Outcome)>;

  // `on_outcome` is called from another thread, and must not call the scheduler.
  void Enqueue(const void* job, std::shared_ptr<const TaskRequest> request, OnOutcome on_outcome);
  // Forgets a job's tasks. None of its callbacks runs after this returns.
  void Drop(const void* job);

  // Returns false if no task came within `patience`.
  bool Lease(std::chrono::milliseconds patience, pb::Lease& lease);
  void Complete(pb::Outcome outcome);
  // Among the shared blobs of the tasks that are leased.
  std::optional<Blob> FindBlob(const Digest& id);

  // Makes Lease() stop waiting, now and from now on.
  void Close();

 private:
  struct Entry {
    const void* job;
    std::shared_ptr<const TaskRequest> request;
    OnOutcome on_outcome;
  };

  std::mutex mutex_;
  std::condition_variable work_ready_;
  std::deque<Entry> waiting_;
  std::map<uint64_t, Entry> leased_;
  uint64_t last_lease_id_ = 0;
  bool closed_ = false;
};

}  // namespace bakefarm
