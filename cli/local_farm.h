#pragma once

#include "coordinator/schedule/memory_queue.h"
#include "coordinator/service/rpc_server.h"
#include "coordinator/service/worker_service.h"
#include "worker/service/worker.h"

namespace bakefarm {

// A scheduler and one worker in this process, joined by gRPC's in-process channel.
class LocalFarm {
 public:
  explicit LocalFarm(int threads, uint64_t memory_bytes = MachineMemoryBytes(), Offload* offload = nullptr) {
    service_.SetServing(true);
    worker_.emplace(link_, threads, nullptr, memory_bytes, offload);
  }
  LocalFarm(const LocalFarm&) = delete;
  LocalFarm& operator=(const LocalFarm&) = delete;
  // Ends the waiting calls now, so that the server need not wait for them.
  ~LocalFarm() { service_.SetServing(false); }

  Scheduler& GetScheduler() { return scheduler_; }

 private:
  // Its worker cannot be lost, only suspended along with the rest of the process.
  static constexpr Duration kLease = std::chrono::hours(24);

  MemoryQueue queue_;
  Scheduler scheduler_{queue_, kLease};
  WorkerService service_{scheduler_};
  RpcServer server_{{&service_}};
  Link link_{server_.InProcessChannel()};
  std::optional<Worker> worker_;
};

}  // namespace bakefarm
