#pragma once

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>

#include <atomic>
#include <functional>
#include <memory>
#include <stop_token>
#include <vector>

#include "common/net/security.h"
#include "common/time.h"

namespace bakefarm {

using Channel = std::shared_ptr<grpc::Channel>;

// How often either end makes sure of the other, and how long it waits for the answer. Together they bound
// the time that a frozen coordinator holds up its workers.
inline constexpr int kPingIntervalMs = 2000;
inline constexpr int kPingTimeoutMs = 4000;

// The way to whichever of a farm's coordinators is leading. Threads share it.
class Link {
 public:
  using Attempt = std::function<grpc::Status(const Channel&, grpc::ClientContext&)>;

  static constexpr Duration kForever = std::chrono::years(100);

  // Uses TLS unless it is waived, or the address is loopback and no authority is named.
  Link(const std::vector<Address>& coordinators, Token token, const TlsOptions& tls);
  explicit Link(Channel in_process) : channels_{std::move(in_process)} {}

  bool HasToken() const { return static_cast<bool>(token_); }

  // Repeats a call, on each coordinator in turn, for as long as none is available. `on_retry` may be empty.
  grpc::Status Call(const Attempt& attempt, Duration patience, const std::stop_token& stop,
                    const std::function<void(const grpc::Status&)>& on_retry = {});

 private:
  std::vector<Channel> channels_;
  Token token_;
  std::atomic<size_t> turn_ = 0;
};

}  // namespace bakefarm
