#pragma once

#include <grpcpp/server.h>

#include <memory>
#include <vector>

#include "common/net/link.h"

namespace bakefarm {

struct Tokens {
  Token client, worker;
};

class RpcServer {
 public:
  // Opens no port.
  explicit RpcServer(const std::vector<grpc::Service*>& services);
  // Adds reflection and health checks. Every call from outside this process must show its token before any
  // of its message is read. Throws if it cannot listen.
  RpcServer(const std::vector<grpc::Service*>& services, const Address& address, const Tokens& tokens,
            const TlsOptions& tls);
  RpcServer(const RpcServer&) = delete;
  RpcServer& operator=(const RpcServer&) = delete;
  ~RpcServer();

  const Address& Bound() const { return bound_; }
  Channel InProcessChannel();
  void SetHealthy(bool healthy);

 private:
  Address bound_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace bakefarm
