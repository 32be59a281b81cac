#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace bakefarm {

// A worker with a GPU has far more threads than cores, as most are waiting for it. A thread takes a task only
// with a core of its own, so that the worker does not hoard tasks that it cannot start.
class Cores {
 public:
  explicit Cores(int count) : free_(count) {}

  // Waits for one, unless `at_once`. Returns whether it got one.
  bool Take(bool at_once, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    if (!freed_.wait(lock, stop, [&] { return at_once || free_ > 0; }) || free_ <= 0) return false;
    --free_;
    return true;
  }

  void Give() {
    const std::scoped_lock lock(mutex_);
    ++free_;
    freed_.notify_one();
  }

  // `wait` must not throw. Its caller then carries on at once, as idle threads may hold every core.
  void LendDuring(auto wait) {
    Give();
    wait();
    const std::scoped_lock lock(mutex_);
    --free_;
  }

 private:
  std::mutex mutex_;
  std::condition_variable_any freed_;
  int free_;
};

}  // namespace bakefarm
