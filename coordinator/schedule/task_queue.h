#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/time.h"

namespace bakefarm {

using TaskNumber = uint64_t;  // From 1.

// The queue cannot be reached, or no longer holds what it was given.
class QueueError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Named lanes of tasks. A task waits, is claimed, and stays claimed until it is finished. For one thread.
// Any call may throw QueueError, for its own fault or an earlier call's; every lane must then be reset.
class TaskQueue {
 public:
  virtual ~TaskQueue() = default;

  // Creates a lane, or empties it.
  virtual void Reset(const std::string& lane) = 0;
  virtual void Delete(const std::string& lane) = 0;

  // A lane's numbers must rise.
  virtual void Push(const std::string& lane, TaskNumber task) = 0;
  // The oldest task that is waiting.
  virtual std::optional<TaskNumber> Claim(const std::string& lane, const std::string& worker) = 0;
  // Does nothing unless the task is claimed.
  virtual void Renew(const std::string& lane, TaskNumber task, const std::string& worker) = 0;
  // The claimed tasks that nobody has renewed for this long, oldest first. It renews them.
  virtual std::vector<TaskNumber> Reclaim(const std::string& lane, Duration idle) = 0;
  virtual void Finish(const std::string& lane, TaskNumber task) = 0;
};

}  // namespace bakefarm
