#include "coordinator/service/rpc_server.h"

#include <grpc/credentials.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_builder.h>

#include <span>

#include "proto/health.pb.h"
#include "proto/worker_api.grpc.pb.h"

namespace bakefarm {
namespace {

constexpr int kUnlimited = -1;
constexpr auto kTimeToEndCalls = std::chrono::milliseconds(500);

// Runs on a call's headers, before any of its message is read.
void CheckToken(void* tokens, grpc_auth_context* /*context*/, const grpc_metadata* headers, size_t count,
                grpc_process_auth_metadata_done_cb done, void* call) {
  const auto value = [&](const char* key) {
    for (const grpc_metadata& header : std::span(headers, count)) {
      if (grpc_slice_str_cmp(header.key, key) == 0) return grpc::StringFromCopiedSlice(header.value);
    }
    return std::string();
  };
  const bool for_workers =
      value(":path").starts_with(std::string("/") + pb::WorkerApi::service_full_name() + "/");
  const auto& [client, worker] = *static_cast<const Tokens*>(tokens);
  const bool admitted = (for_workers ? worker : client).Admits(value(kAuthorizationHeader));
  done(call, nullptr, 0, nullptr, 0, admitted ? GRPC_STATUS_OK : GRPC_STATUS_UNAUTHENTICATED,
       for_workers ? "the worker token is missing or wrong" : "the client token is missing or wrong");
}

grpc_server_credentials* NewTransportCredentials(const TlsOptions& tls) {
  if (tls.certificate.empty()) return grpc_insecure_server_credentials_create();
  const std::string key = ReadPem(tls.key);
  const std::string certificate = ReadPem(tls.certificate);
  grpc_ssl_pem_key_cert_pair pair{key.c_str(), certificate.c_str()};
  return grpc_ssl_server_credentials_create(nullptr, &pair, 1, 0, nullptr);
}

// Made with the C API, as the C++ one can check headers only under TLS.
class GatedCredentials final : public grpc::ServerCredentials {
 public:
  GatedCredentials(grpc_server_credentials* transport, const Tokens& tokens) : ServerCredentials(transport) {
    if (!tokens.client && !tokens.worker) return;
    grpc_server_credentials_set_auth_metadata_processor(
        transport, {CheckToken, [](void* copy) { delete static_cast<Tokens*>(copy); }, new Tokens(tokens)});
  }
};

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
  google::protobuf::LinkMessageReflection<grpc::health::v1::HealthCheckRequest>();
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  const auto credentials = std::make_shared<GatedCredentials>(NewTransportCredentials(tls), tokens);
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
