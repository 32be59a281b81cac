#pragma once

#include "coordinator/redis/farm_keys.h"

namespace bakefarm::redis {

// A Redis stream for each lane, in which a task's number is its entry's id. Only the leader can use it.
// Calls that return nothing are sent along with the next that does, so a task costs one round trip.
class StreamQueue final : public TaskQueue {
 public:
  explicit StreamQueue(const FarmKeys& keys) : keys_(keys), connection_(keys.url) {}

  void Reset(const std::string& lane) override;
  void Delete(const std::string& lane) override;
  void Push(const std::string& lane, TaskNumber task) override;
  std::optional<TaskNumber> Claim(const std::string& lane, const std::string& worker) override;
  void Renew(const std::string& lane, TaskNumber task, const std::string& worker) override;
  std::vector<TaskNumber> Reclaim(const std::string& lane, Duration idle) override;
  void Finish(const std::string& lane, TaskNumber task) override;

 private:
  std::string Stream(const std::string& lane) const { return keys_.Key("tasks:" + lane); }
  void Send(const Command& command) { connection_.Send(keys_.Fenced(command)); }
  Reply Call(const Command& command) { return connection_.Call(keys_.Fenced(command)); }

  FarmKeys keys_;
  Connection connection_;
};

}  // namespace bakefarm::redis
