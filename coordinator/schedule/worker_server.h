#pragma once

#include <memory>

#include "coordinator/schedule/scheduler.h"

namespace grpc {
class Channel;
class Server;
class Service;
}  // namespace grpc

namespace bakefarm {

// Serves a scheduler's tasks over the worker API. It opens no port.
class WorkerServer {
 public:
  explicit WorkerServer(Scheduler& scheduler);
  WorkerServer(const WorkerServer&) = delete;
  WorkerServer& operator=(const WorkerServer&) = delete;
  ~WorkerServer();

  std::shared_ptr<grpc::Channel> InProcessChannel();

 private:
  Scheduler& scheduler_;
  std::unique_ptr<grpc::Service> service_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace bakefarm
