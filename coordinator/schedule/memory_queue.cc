#include "coordinator/schedule/memory_queue.h"

namespace bakefarm {

MemoryQueue::Tasks& MemoryQueue::At(const std::string& lane) {
  const auto found = lanes_.find(lane);
  if (found == lanes_.end()) throw QueueError("there is no lane " + lane);
  return found->second;
}

std::optional<TaskNumber> MemoryQueue::Claim(const std::string& lane, const std::string& /*worker*/) {
  Tasks& tasks = At(lane);
  if (tasks.waiting.empty()) return std::nullopt;
  const TaskNumber task = tasks.waiting.front();
  tasks.waiting.pop_front();
  tasks.renewed[task] = clock_();
  return task;
}

void MemoryQueue::Renew(const std::string& lane, TaskNumber task, const std::string& /*worker*/) {
  Tasks& tasks = At(lane);
  if (tasks.renewed.contains(task)) tasks.renewed[task] = clock_();
}

std::vector<TaskNumber> MemoryQueue::Reclaim(const std::string& lane, Duration idle) {
  const Time now = clock_();
  std::vector<TaskNumber> overdue;
  for (auto& [task, renewed] : At(lane).renewed) {
    if (now - renewed < idle) continue;
    overdue.push_back(task);
    renewed = now;
  }
  return overdue;
}

}  // namespace bakefarm
