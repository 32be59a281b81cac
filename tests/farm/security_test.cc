#include <fmt/format.h>

#include "common/version.h"
#include "proto/worker_api.grpc.pb.h"
#include "tests/farm/test_farm.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>

namespace bakefarm {
namespace {

// Calls any kind of method with one empty message, and returns how it ended.
grpc::StatusCode CallRaw(const Channel& channel, const std::string& method, const std::string& header) {
  grpc::ClientContext context;
  if (!header.empty()) context.AddMetadata(kAuthorizationHeader, header);
  grpc::CompletionQueue queue;
  const grpc::Slice empty("");
  const auto call =
      grpc::GenericStub(channel).PrepareUnaryCall(&context, method, grpc::ByteBuffer(&empty, 1), &queue);
  grpc::ByteBuffer reply;
  grpc::Status status;
  call->StartCall();
  call->Finish(&reply, &status, &status);
  void* tag = nullptr;
  bool ok = false;
  queue.Next(&tag, &ok);
  return status.error_code();
}

std::vector<std::string> MethodsOf(const char* service_name) {
  const auto& service = *google::protobuf::DescriptorPool::generated_pool()->FindServiceByName(service_name);
  std::vector<std::string> methods;
  methods.reserve(service.method_count());
  for (int i = 0; i < service.method_count(); ++i) {
    methods.push_back(fmt::format("/{}/{}", service_name, service.method(i)->name()));
  }
  return methods;
}

class FarmSecurity : public FarmTest {
 protected:
  void ExpectRefusal(const Words& words, const Environment& environment, const std::string& cause) const {
    const Finished finished = Program(words, environment).Wait();
    EXPECT_EQ(finished.exit_code, 2);
    EXPECT_TRUE(Holds(finished.messages, cause));
    for (const auto& [variable, secret] : environment) EXPECT_FALSE(Holds(finished.messages, secret));
  }

  void ExpectOnlyOneTokenToOpen(const Words& methods, const std::string& token,
                                const std::string& other) const {
    const Channel channel = grpc::CreateChannel(leader.rpc.Text(), grpc::InsecureChannelCredentials());
    ASSERT_FALSE(methods.empty());
    for (const std::string& method : methods) {
      for (const std::string& header :
           {std::string(), "Bearer " + other, "Bearer " + token + "x", "Bearer " + token.substr(1), token}) {
        EXPECT_EQ(CallRaw(channel, method, header), grpc::UNAUTHENTICATED) << method << " " << header;
      }
      if (method.ends_with("Health/Watch")) continue;  // It never ends.
      EXPECT_NE(CallRaw(channel, method, "Bearer " + token), grpc::UNAUTHENTICATED) << method;
    }
  }
};

TEST_F(FarmSecurity, EveryRpcRefusesAMissingOrWrongToken) {
  StartLeader();
  ExpectOnlyOneTokenToOpen(MethodsOf(v1::JobApi::service_full_name()), kClientToken, kWorkerToken);
  ExpectOnlyOneTokenToOpen(MethodsOf(pb::WorkerApi::service_full_name()), kWorkerToken, kClientToken);
  ExpectOnlyOneTokenToOpen(MethodsOf("grpc.health.v1.Health"), kClientToken, kWorkerToken);
  ExpectOnlyOneTokenToOpen({"/grpc.reflection.v1.ServerReflection/ServerReflectionInfo",
                            "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"},
                           kClientToken, kWorkerToken);
}

TEST_F(FarmSecurity, AWorkerOrClientWithTheWrongTokenIsToldSo) {
  StartLeader();
  ExpectRefusal({"worker", "--coordinator", Addresses(), "--cache", scratch / "cache"},
                {{kWorkerTokenVariable, kClientToken}}, "the worker token is missing or wrong");
  ExpectRefusal({"status", "--coordinator", Addresses()}, {}, kClientTokenVariable);
}

TEST_F(FarmSecurity, ATokenFileMayBeSavedAsNotepadWould) {
  StartLeader();
  WriteFile(scratch / "token.txt", fmt::format("\xef\xbb\xbf{}\r\n", kClientToken));
  EXPECT_EQ(Program({"status", "--coordinator", Addresses(), "--token-file", scratch / "token.txt"})
                .Wait()
                .exit_code,
            0);
}

TEST_F(FarmSecurity, UnsafeOptionsAreRefusedBeforeAnythingListens) {
  const Words safe = CoordinatorWords(leader);
  // An address for documentation, which no machine has: even if the check failed, nothing could listen.
  for (const char* flag : {"--listen", "--http"}) {
    ExpectRefusal(safe + Words{flag, "192.0.2.1:7700"}, {}, "needs tokens");
    ExpectRefusal(safe + Words{flag, "192.0.2.1:7700", "--no-tls"}, {}, "needs tokens");
    ExpectRefusal(safe + Words{flag, "192.0.2.1:7700"}, tokens, "or else --no-tls");
  }
  ExpectRefusal(safe, {{kClientTokenVariable, kClientToken}}, "must be a worker token too");
  ExpectRefusal(safe, {{kClientTokenVariable, kClientToken}, {kWorkerTokenVariable, kClientToken}},
                "must differ");
  ExpectRefusal(safe, {{kClientTokenVariable, "hunter2"}}, "at least 16");
  EXPECT_FALSE(std::filesystem::exists(data));
}

TEST_F(FarmSecurity, BakesOverTls) {
  const std::string certificate = scratch / "farm.pem";
  const std::string key = scratch / "farm.key";
  const Finished made =
      Program("openssl",
              {"req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj",
               "/CN=farm", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate},
              {})
          .Wait();
  ASSERT_EQ(made.exit_code, 0) << made.messages;
  StartLeader({"--tls-cert", certificate, "--tls-key", key});
  StartWorker({"--tls-ca", certificate});
  client = std::make_unique<Program>(
      BakeWords() + Words{"-o", scratch / "farm", "--coordinator", Addresses(), "--tls-ca", certificate},
      tokens);
  ExpectClientToGetTheLocalBytes();

  ExpectRefusal({"status", "--coordinator", Addresses(), "--tls-ca", certificate}, {},
                "token is missing or wrong");
  const std::string header = std::string("Bearer ") + kClientToken;
  for (const auto& credentials : {grpc::InsecureChannelCredentials(), grpc::SslCredentials({})}) {
    EXPECT_EQ(CallRaw(grpc::CreateChannel(Addresses(), credentials), "/bakefarm.v1.JobApi/GetFarm", header),
              grpc::UNAVAILABLE);
  }
}

TEST_F(FarmSecurity, AWorkerOfAnotherRevisionIsRefusedWithTheReason) {
  tokens.clear();
  StartLeader();
  pb::HeartbeatRequest request;
  request.mutable_worker()->set_id("old");
  request.mutable_worker()->set_version("0.0.7");
  request.mutable_worker()->set_task_revision(kTaskRevision - 1);
  pb::HeartbeatResponse response;
  const grpc::Status status = ClientLink().Call(
      [&](const Channel& channel, grpc::ClientContext& context) {
        return pb::WorkerApi::Stub(channel).Heartbeat(&context, request, &response);
      },
      std::chrono::minutes(1), {});
  EXPECT_EQ(status.error_code(), grpc::FAILED_PRECONDITION);
  EXPECT_TRUE(Holds(status.error_message(), "this worker is version 0.0.7"));
  EXPECT_EQ(Status().workers(), 0);
}

}  // namespace
}  // namespace bakefarm
