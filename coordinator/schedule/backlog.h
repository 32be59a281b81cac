#pragma once

#include <deque>
#include <map>
#include <set>
#include <span>

#include "coordinator/schedule/task_queue.h"

namespace bakefarm {

using JobNumber = uint64_t;

// The tasks of one tile of one job, which all need the same data.
struct Lane {
  JobNumber job = 0;
  uint32_t tile = 0;

  friend auto operator<=>(const Lane&, const Lane&) = default;
};

// Keeps unfinished tasks in a TaskQueue, and puts them back if it loses them. While the queue is broken,
// nothing can be claimed and no claim runs out. For one thread.
class Backlog {
 public:
  explicit Backlog(TaskQueue& queue) : queue_(queue) {}

  void Add(Lane lane, TaskNumber task);
  // From the first of the `familiar` lanes that has any, or else from the one most in need of a worker.
  std::optional<TaskNumber> Claim(JobNumber job, std::span<const Lane> familiar, const std::string& worker);
  void Renew(Lane lane, TaskNumber task, const std::string& worker);
  void Finish(Lane lane, TaskNumber task);
  void Drop(JobNumber job);

  // The claims that nobody has renewed for this long. Many lanes are covered over several calls. It also
  // tries to mend a broken queue.
  std::vector<TaskNumber> Overdue(Duration idle);

  bool HasWaiting(JobNumber job) const;
  size_t Waiting() const { return waiting_; }
  bool IsBroken() const { return broken_; }

 private:
  struct Tasks {
    std::string name;
    std::deque<TaskNumber> waiting;
    std::set<TaskNumber> claimed;  // All older than those that wait.
  };

  auto LanesOf(JobNumber job) const;
  std::optional<Lane> Choose(JobNumber job, std::span<const Lane> familiar) const;
  void DeleteDropped();
  void Refill();
  template <typename Use>
  void WithQueue(Use use);

  TaskQueue& queue_;
  std::map<Lane, Tasks> lanes_;
  std::set<std::string> undeleted_;
  size_t waiting_ = 0;
  size_t looks_ = 0;
  bool broken_ = false;
};

}  // namespace bakefarm
