#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

namespace bakefarm {

struct StageRecord {
  std::string name;
  double seconds = 0;
  uint64_t rays = 0;
};

struct ProgressSnapshot {
  std::vector<StageRecord> stages;  // The last is under way.
  double fraction = 0;              // Of the whole bake's work, roughly.
  double reused_fraction = 0;       // The part of that which came from the checkpoint.
  uint64_t tasks_computed = 0;
  uint64_t tasks_reused = 0;
};

// How far a bake has come. The bake writes it, and any thread may read it.
class Progress {
 public:
  // The stage takes the bake to `end_fraction`, in `steps` equal steps.
  void BeginStage(std::string name, double end_fraction, size_t steps) {
    const std::scoped_lock lock(mutex_);
    UpdateClock();
    now_.stages.push_back({.name = std::move(name)});
    now_.fraction = end_fraction_;
    end_fraction_ = std::max(end_fraction, now_.fraction);
    step_ = (end_fraction_ - now_.fraction) / static_cast<double>(std::max<size_t>(steps, 1));
  }

  void CountTask(bool reused, uint64_t rays) {
    const std::scoped_lock lock(mutex_);
    const double step = std::min(step_, end_fraction_ - now_.fraction);
    now_.fraction += step;
    now_.reused_fraction += reused ? step : 0;
    ++(reused ? now_.tasks_reused : now_.tasks_computed);
    if (!now_.stages.empty()) now_.stages.back().rays += rays;
  }

  ProgressSnapshot Snapshot() {
    const std::scoped_lock lock(mutex_);
    UpdateClock();
    return now_;
  }

 private:
  using Clock = std::chrono::steady_clock;

  void UpdateClock() {
    const Clock::time_point time = Clock::now();
    if (!now_.stages.empty()) {
      now_.stages.back().seconds += std::chrono::duration<double>(time - updated_).count();
    }
    updated_ = time;
  }

  std::mutex mutex_;
  ProgressSnapshot now_;
  double end_fraction_ = 0;
  double step_ = 0;
  Clock::time_point updated_;
};

}  // namespace bakefarm
