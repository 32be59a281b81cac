#pragma once

#include <memory>
#include <thread>
#include <vector>

namespace grpc {
class Channel;
}

namespace bakefarm {

class TaskRunner;

// Threads that lease tasks from a coordinator and compute them, until this is destroyed or the
// coordinator shuts down.
class Worker {
 public:
  Worker(const std::shared_ptr<grpc::Channel>& coordinator, int threads);

 private:
  std::shared_ptr<TaskRunner> runner_;
  std::vector<std::jthread> threads_;
};

}  // namespace bakefarm
