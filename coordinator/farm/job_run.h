#pragma once

#include <functional>
#include <thread>

#include "coordinator/bake.h"
#include "coordinator/farm/upload_store.h"

namespace bakefarm {

// One attempt at a job, on a thread of its own.
class JobRun {
 public:
  struct Ending {
    enum class Kind : uint8_t { kSucceeded, kStopped, kDiskFull, kBadInput, kFailed };

    Kind kind = Kind::kStopped;
    std::string message;
  };

  // That thread calls `on_end` last.
  JobRun(const v1::Job& job, const Term& term, const UploadStore& uploads, Scheduler& scheduler,
         const std::function<void()>& on_end);
  JobRun(const JobRun&) = delete;
  JobRun& operator=(const JobRun&) = delete;
  ~JobRun() { Stop(); }

  void Stop() { live_->controls.stop.request_stop(); }
  bool IsStopping() const { return live_->controls.stop.stop_requested(); }
  // Null until it has ended.
  const Ending* GetEnding() const { return ended_ ? &ending_ : nullptr; }
  const std::shared_ptr<LiveBake>& Live() const { return live_; }

 private:
  std::shared_ptr<LiveBake> live_ = std::make_shared<LiveBake>();
  Ending ending_;
  std::atomic<bool> ended_ = false;
  std::jthread thread_;
};

}  // namespace bakefarm
