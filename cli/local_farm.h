#pragma once

#include "coordinator/schedule/scheduler.h"
#include "coordinator/schedule/worker_server.h"
#include "worker/service/worker.h"

namespace bakefarm {

// A coordinator and one worker in this process, joined by gRPC's in-process channel.
class LocalFarm {
 public:
  explicit LocalFarm(int threads) : server_(scheduler_), worker_(server_.InProcessChannel(), threads) {}

  Scheduler& GetScheduler() { return scheduler_; }

 private:
  Scheduler scheduler_;
  WorkerServer server_;
  Worker worker_;
};

}  // namespace bakefarm
