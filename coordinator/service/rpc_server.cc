#include "coordinator/service/rpc_server.h"

#include <grpc/credentials.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_builder.h>

#include "proto/worker_api.grpc.pb.h"

namespace bakefarm {
namespace {

constexpr int kUnlimited = -1;
constexpr auto kTimeToEndCalls = std::chrono::milliseconds(500);

class TokenGate final : public grpc::AuthMetadataProcessor {
 public:
  explicit TokenGate(Tokens tokens) : tokens_(std::move(tokens)) {}

  bool IsBlocking() const override { return false; }

  grpc::Status Process(const InputMetadata& metadata, grpc::AuthContext* /*context*/,
                       OutputMetadata* /*consumed*/, OutputMetadata* /*response*/) override {
    const auto value = [&](const char* key) {
      const auto found = metadata.find(key);
      return found == metadata.end() ? std::string_view()
                                     : std::string_view(found->second.data(), found->second.size());
    };
    const bool for_workers =
        value(":path").starts_with(std::string("/") + pb::WorkerApi::service_full_name() + "/");
    if ((for_workers ? tokens_.worker : tokens_.client).Admits(value(kAuthorizationHeader)))
      return grpc::Status::OK;
    return {grpc::UNAUTHENTICATED,
            for_workers ? "the worker token is missing or wrong" : "the client token is missing or wrong"};
  }

 private:
  Tokens tokens_;
};

// Unlike the library's own, these can take a gate.
class PlainCredentials final : public grpc::ServerCredentials {
 public:
  PlainCredentials() : ServerCredentials(grpc_insecure_server_credentials_create()) {}
};

std::shared_ptr<grpc::ServerCredentials> Credentials(const TlsOptions& tls) {
  if (tls.certificate.empty()) return std::make_shared<PlainCredentials>();
  grpc::SslServerCredentialsOptions options;
  options.pem_key_cert_pairs.push_back({ReadPem(tls.key), ReadPem(tls.certificate)});
  return grpc::SslServerCredentials(options);
}

std::unique_ptr<grpc::Server> Start(grpc::ServerBuilder& builder,
                                    const std::vector<grpc::Service*>& services) {
  for (grpc::Service* service : services) builder.RegisterService(service);
  return builder.SetMaxReceiveMessageSize(kUnlimited).BuildAndStart();
}

}  // namespace

RpcServer::RpcServer(const std::vector<grpc::Service*>& services) {
  grpc::ServerBuilder builder;
  server_ = Start(builder, services);
}

RpcServer::RpcServer(const std::vector<grpc::Service*>& services, const Address& address,
                     const Tokens& tokens, const TlsOptions& tls)
    : bound_(address) {
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  const std::shared_ptr<grpc::ServerCredentials> credentials = Credentials(tls);
  if (tokens.client || tokens.worker)
    credentials->SetAuthMetadataProcessor(std::make_shared<TokenGate>(tokens));
  grpc::ServerBuilder builder;
  builder.AddListeningPort(address.Text(), credentials, &bound_.port)
      .AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0)
      .AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1)
      .AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0)
      .AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0)
      .AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 30 * kPingIntervalMs);
  server_ = Start(builder, services);
  if (!server_) {
    throw std::runtime_error("cannot listen on " + address.Text() +
                             (tls.certificate.empty()
                                  ? ". Is it in use?"
                                  : ". Is it in use, or is the TLS key not the certificate's?"));
  }
}

RpcServer::~RpcServer() { server_->Shutdown(std::chrono::system_clock::now() + kTimeToEndCalls); }

Channel RpcServer::InProcessChannel() {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kUnlimited);
  return server_->InProcessChannel(arguments);
}

void RpcServer::SetHealthy(bool healthy) { server_->GetHealthCheckService()->SetServingStatus(healthy); }

}  // namespace bakefarm
