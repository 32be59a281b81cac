#pragma once

#include <prometheus/histogram.h>

#include <condition_variable>
#include <list>
#include <thread>

#include "coordinator/schedule/scheduler.h"
#include "proto/worker_api.grpc.pb.h"

namespace bakefarm {

// Serves a scheduler's tasks, and keeps its time. A worker that waits for a task holds no thread here.
class WorkerService final : public pb::WorkerApi::WithCallbackMethod_Exchange<
                                pb::WorkerApi::WithCallbackMethod_Heartbeat<pb::WorkerApi::Service>> {
 public:
  explicit WorkerService(Scheduler& scheduler);
  WorkerService(const WorkerService&) = delete;
  WorkerService& operator=(const WorkerService&) = delete;
  ~WorkerService() override;

  // While it is not serving, which is how it starts, it sends workers to another coordinator.
  void SetServing(bool serving);
  // The time to hand in a result and get a task that was ready.
  prometheus::ClientMetric LeaseSeconds() const { return lease_seconds_.Collect(); }

 private:
  struct Call {
    grpc::CallbackServerContext* context;
    const pb::ExchangeRequest* request;
    pb::ExchangeResponse* response;
    grpc::ServerUnaryReactor* reactor;
    Time since;
  };

  grpc::ServerUnaryReactor* Exchange(grpc::CallbackServerContext* context, const pb::ExchangeRequest* request,
                                     pb::ExchangeResponse* response) override;
  grpc::ServerUnaryReactor* Heartbeat(grpc::CallbackServerContext* context,
                                      const pb::HeartbeatRequest* request,
                                      pb::HeartbeatResponse* response) override;
  grpc::Status FetchBlob(grpc::ServerContext* context, const pb::FetchBlobRequest* request,
                         grpc::ServerWriter<pb::BlobChunk>* writer) override;

  grpc::Status Admit(const pb::WorkerName& worker) const;
  // Finishes the call if there is a task for it.
  bool TryLease(const Call& call);
  void Wake();
  void Dispatch(const std::stop_token& stop);

  Scheduler& scheduler_;
  std::atomic<bool> serving_ = false;
  prometheus::Histogram lease_seconds_;
  std::mutex mutex_;
  std::condition_variable_any wake_;
  bool woken_ = false;
  std::list<Call> arrivals_;  // That found no task. The dispatcher takes them over.
  std::atomic<size_t> parked_ = 0;
  std::jthread dispatcher_;
};

}  // namespace bakefarm
