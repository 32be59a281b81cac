#include "coordinator/redis/stream_queue.h"

namespace bakefarm::redis {
namespace {

constexpr const char* kGroup = "workers";

std::string EntryOf(TaskNumber task) { return std::to_string(task) + "-0"; }
TaskNumber TaskOf(const Reply& entry_id) { return std::stoull(entry_id.text); }

}  // namespace

void StreamQueue::Reset(const std::string& lane) {
  Send({"DEL", Stream(lane)});
  Call({"XGROUP", "CREATE", Stream(lane), kGroup, "0", "MKSTREAM"});
}

void StreamQueue::Delete(const std::string& lane) { Call({"DEL", Stream(lane)}); }

void StreamQueue::Push(const std::string& lane, TaskNumber task) {
  Send({"XADD", Stream(lane), "NOMKSTREAM", EntryOf(task), "task", std::to_string(task)});
}

std::optional<TaskNumber> StreamQueue::Claim(const std::string& lane, const std::string& worker) {
  const Reply streams =
      Call({"XREADGROUP", "GROUP", kGroup, worker, "COUNT", "1", "STREAMS", Stream(lane), ">"});
  if (streams.items.empty()) return std::nullopt;
  const Reply& entries = streams.items[0].items.at(1);
  return TaskOf(entries.items.at(0).items.at(0));
}

void StreamQueue::Renew(const std::string& lane, TaskNumber task, const std::string& worker) {
  Send({"XCLAIM", Stream(lane), kGroup, worker, "0", EntryOf(task), "JUSTID"});
}

std::vector<TaskNumber> StreamQueue::Reclaim(const std::string& lane, Duration idle) {
  std::vector<TaskNumber> overdue;
  std::string cursor = "0-0";
  do {
    const Reply page = Call({"XAUTOCLAIM", Stream(lane), kGroup, "coordinator",
                             std::to_string(Milliseconds(idle)), cursor, "COUNT", "1000", "JUSTID"});
    for (const Reply& entry_id : page.items.at(1).items) overdue.push_back(TaskOf(entry_id));
    cursor = page.items.at(0).text;
  } while (cursor != "0-0");
  return overdue;
}

void StreamQueue::Finish(const std::string& lane, TaskNumber task) {
  Send({"XACK", Stream(lane), kGroup, EntryOf(task)});
  Send({"XDEL", Stream(lane), EntryOf(task)});
}

}  // namespace bakefarm::redis
