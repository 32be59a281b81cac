#pragma once

#include <deque>
#include <map>

#include "coordinator/schedule/task_queue.h"

namespace bakefarm {

// The queue of a local bake, and of a coordinator without Redis.
class MemoryQueue : public TaskQueue {
 public:
  explicit MemoryQueue(Clock clock = Now) : clock_(std::move(clock)) {}

  void Reset(const std::string& lane) override { lanes_[lane] = {}; }
  void Delete(const std::string& lane) override { lanes_.erase(lane); }
  void Push(const std::string& lane, TaskNumber task) override { At(lane).waiting.push_back(task); }
  std::optional<TaskNumber> Claim(const std::string& lane, const std::string& worker) override;
  void Renew(const std::string& lane, TaskNumber task, const std::string& worker) override;
  std::vector<TaskNumber> Reclaim(const std::string& lane, Duration idle) override;
  void Finish(const std::string& lane, TaskNumber task) override { At(lane).renewed.erase(task); }

 private:
  struct Tasks {
    std::deque<TaskNumber> waiting;
    std::map<TaskNumber, Time> renewed;
  };

  Tasks& At(const std::string& lane);

  Clock clock_;
  std::map<std::string, Tasks> lanes_;
};

}  // namespace bakefarm
