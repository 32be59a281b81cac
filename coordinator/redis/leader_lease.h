#pragma once

#include "coordinator/redis/farm_keys.h"

namespace bakefarm::redis {

// Decides which coordinator leads. For one thread. Failures throw QueueError.
class LeaderLease {
 public:
  LeaderLease(const FarmKeys& keys, Duration length) : keys_(keys), length_(length), connection_(keys.url) {}

  // Takes the lease if it is free, or renews it. Returns false if another coordinator holds it.
  bool Hold();
  // Lets a standby take over at once.
  void Release() { connection_.Call(keys_.Fenced({"DEL", keys_.Key("leader")})); }
  // Earlier leaders' tasks mean nothing to this one, which plans its own from the checkpoints.
  void DeleteOldTasks();

 private:
  FarmKeys keys_;
  Duration length_;
  Connection connection_;
};

}  // namespace bakefarm::redis
