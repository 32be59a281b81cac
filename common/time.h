#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <stop_token>

namespace bakefarm {

using Time = std::chrono::steady_clock::time_point;
using Duration = std::chrono::steady_clock::duration;
// Injected where a simulation must be able to turn it.
using Clock = std::function<Time()>;

inline Time Now() { return std::chrono::steady_clock::now(); }
inline double Seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }
inline int64_t Milliseconds(Duration duration) { return duration / std::chrono::milliseconds(1); }

// Returns false, at once, if a stop is requested.
inline bool Sleep(Duration duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
  return !stop.stop_requested();
}

}  // namespace bakefarm
