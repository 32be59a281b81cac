#pragma once

#include "common/monitor/metrics.h"
#include "coordinator/redis/leader_lease.h"
#include "coordinator/service/job_service.h"
#include "coordinator/service/rpc_server.h"
#include "coordinator/service/worker_service.h"
#include "coordinator/web/site.h"

namespace bakefarm {

struct CoordinatorOptions {
  Address listen{"127.0.0.1", 7700};
  HttpOptions http{{"127.0.0.1", 7701}};
  std::filesystem::path data;
  std::optional<redis::Url> redis;
  Tokens tokens;
  TlsOptions tls;
  FarmLimits limits;
  Duration task_lease = kDefaultLease;
  Duration leader_lease = std::chrono::seconds(5);
};

// A farm's coordinator. With Redis, it leads while it holds the leader lease, and otherwise stands by.
class Coordinator {
 public:
  // Listens at once. Throws InputError if the options are unsafe.
  explicit Coordinator(CoordinatorOptions options);
  Coordinator(const Coordinator&) = delete;
  Coordinator& operator=(const Coordinator&) = delete;
  ~Coordinator() { StepDown(); }

  // Returns after a stop, with all work saved.
  void Run(const std::stop_token& stop);

 private:
  // None if Redis cannot say.
  std::optional<bool> HoldsLease();
  void TakeOver();
  void StepDown();
  Metrics Measure();
  HttpResponse Serve(const HttpRequest& request);

  const CoordinatorOptions options_;
  DataFolder folder_;
  std::optional<redis::FarmKeys> keys_;
  std::optional<redis::LeaderLease> lease_;
  std::atomic<bool> redis_up_ = true;
  std::unique_ptr<TaskQueue> queue_;
  Scheduler scheduler_;
  WorkerService workers_;
  JobService jobs_;
  RpcServer rpc_;
  WebSite site_;
  HttpServer http_;
};

}  // namespace bakefarm
