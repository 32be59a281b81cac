#include "coordinator/web/json_api.h"

#include <google/protobuf/json/json.h>
#include <grpcpp/generic/generic_stub.h>

#include <future>

#include "coordinator/farm/refusal.h"
#include "proto/job_api.grpc.pb.h"

namespace bakefarm {
namespace {

using google::protobuf::Message;

std::unique_ptr<Message> NewMessage(const google::protobuf::Descriptor* type) {
  return std::unique_ptr<Message>(
      google::protobuf::MessageFactory::generated_factory()->GetPrototype(type)->New());
}

}  // namespace

std::string CallWithJson(const Channel& api, const std::string& method_name,
                         const std::string& request_json) {
  const google::protobuf::MethodDescriptor* method =
      v1::Job::descriptor()->file()->FindServiceByName("JobApi")->FindMethodByName(method_name);
  if (method == nullptr || method->client_streaming() || method->server_streaming()) {
    throw Refusal(grpc::NOT_FOUND, "the job API has no such method, or has it only over gRPC");
  }

  const std::unique_ptr<Message> request = NewMessage(method->input_type());
  const absl::Status parsed =
      google::protobuf::json::JsonStringToMessage(request_json.empty() ? "{}" : request_json, request.get());
  if (!parsed.ok()) throw Refusal(grpc::INVALID_ARGUMENT, "{}", parsed.message());

  const std::unique_ptr<Message> reply = NewMessage(method->output_type());
  grpc::ClientContext context;
  const auto done = std::make_shared<std::promise<grpc::Status>>();
  grpc::TemplatedGenericStub<Message, Message>(api).UnaryCall(
      &context, fmt::format("/{}/{}", v1::JobApi::service_full_name(), method_name), {}, request.get(),
      reply.get(), [done](const grpc::Status& status) { done->set_value(status); });
  if (const grpc::Status status = done->get_future().get(); !status.ok()) {
    throw Refusal(status.error_code(), "{}", status.error_message());
  }

  std::string json;
  const absl::Status printed = google::protobuf::json::MessageToJsonString(
      *reply, &json, {.always_print_fields_with_no_presence = true});
  if (!printed.ok()) throw Refusal(grpc::INTERNAL, "{}", printed.message());
  return json;
}

}  // namespace bakefarm
