#include "coordinator/schedule/worker_server.h"

#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include "proto/worker_api.grpc.pb.h"

namespace bakefarm {
namespace {

constexpr auto kPatience = std::chrono::seconds(1);
constexpr size_t kChunkBytes = size_t{1024} * 1024;
constexpr int kUnlimited = -1;

class WorkerService final : public pb::WorkerApi::Service {
 public:
  explicit WorkerService(Scheduler& scheduler) : scheduler_(scheduler) {}

  grpc::Status Exchange(grpc::ServerContext* /*context*/, const pb::ExchangeRequest* request,
                        pb::ExchangeResponse* response) override {
    if (request->has_outcome()) scheduler_.Complete(request->outcome());
    if (!scheduler_.Lease(kPatience, *response->mutable_lease())) response->clear_lease();
    return grpc::Status::OK;
  }

  grpc::Status FetchBlob(grpc::ServerContext* /*context*/, const pb::FetchBlobRequest* request,
                         grpc::ServerWriter<pb::BlobChunk>* writer) override {
    const std::optional<Blob> blob = scheduler_.FindBlob(request->digest());
    if (!blob) return {grpc::StatusCode::NOT_FOUND, "no running task needs this blob"};
    const std::string_view bytes = blob->Bytes();
    pb::BlobChunk chunk;
    chunk.set_blob_size_bytes(bytes.size());
    for (size_t offset = 0; offset < bytes.size(); offset += kChunkBytes) {
      chunk.set_data(bytes.substr(offset, kChunkBytes));
      if (!writer->Write(chunk)) return grpc::Status::CANCELLED;
    }
    return grpc::Status::OK;
  }

 private:
  Scheduler& scheduler_;
};

}  // namespace

WorkerServer::WorkerServer(Scheduler& scheduler)
    : scheduler_(scheduler),
      service_(std::make_unique<WorkerService>(scheduler)),
      server_(grpc::ServerBuilder()
                  .RegisterService(service_.get())
                  .SetMaxReceiveMessageSize(kUnlimited)
                  .BuildAndStart()) {}

WorkerServer::~WorkerServer() {
  scheduler_.Close();
  server_->Shutdown();
}

std::shared_ptr<grpc::Channel> WorkerServer::InProcessChannel() {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kUnlimited);
  return server_->InProcessChannel(arguments);
}

}  // namespace bakefarm
