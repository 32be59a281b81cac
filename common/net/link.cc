#include "common/net/link.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

namespace bakefarm {
namespace {

constexpr auto kPauseBetweenTries = std::chrono::milliseconds(100);

Channel Connect(const Address& address, const TlsOptions& tls) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, kPingIntervalMs);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kPingTimeoutMs);
  arguments.SetInt("grpc.http2.ping_timeout_ms", kPingTimeoutMs);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 200);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, kPingTimeoutMs);  // In truth, the time to connect.
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 1000);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  // A proxy that the environment names for the web must not see the token.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  const bool plain = tls.waived || (IsLoopback(address.host) && tls.authority.empty());
  const auto credentials =
      plain ? grpc::InsecureChannelCredentials()
            : grpc::SslCredentials({.pem_root_certs = tls.authority.empty() ? "" : ReadPem(tls.authority)});
  return grpc::CreateCustomChannel("dns:///" + address.Text(), credentials, arguments);
}

// A server that shuts down cancels its calls.
bool IsUnavailable(const grpc::Status& status) {
  return status.error_code() == grpc::UNAVAILABLE || status.error_code() == grpc::CANCELLED;
}

}  // namespace

Link::Link(const std::vector<Address>& coordinators, Token token, const TlsOptions& tls)
    : token_(std::move(token)) {
  for (const Address& address : coordinators) channels_.push_back(Connect(address, tls));
}

grpc::Status Link::Call(const Attempt& attempt, Duration patience, const std::stop_token& stop,
                        const std::function<void(const grpc::Status&)>& on_retry) {
  std::optional<Time> give_up;
  for (size_t tries = 1;; ++tries) {
    size_t turn = turn_;
    grpc::ClientContext context;
    if (token_) context.AddMetadata(kAuthorizationHeader, token_.Header());
    const std::stop_callback cancel(stop, [&] { context.TryCancel(); });
    grpc::Status status = attempt(channels_[turn % channels_.size()], context);
    if (!IsUnavailable(status) || stop.stop_requested()) return status;

    turn_.compare_exchange_strong(turn, turn + 1);  // Unless another thread has moved on already.
    if (tries % channels_.size() != 0) continue;
    if (!give_up) give_up = Now() + patience;
    if (on_retry) on_retry(status);
    if (Now() >= *give_up || !Sleep(kPauseBetweenTries * std::min<size_t>(tries, 5), stop)) return status;
  }
}

}  // namespace bakefarm
