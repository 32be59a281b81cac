#include "worker/service/worker.h"

#include <grpcpp/channel.h>

#include <algorithm>

#include "common/errors.h"
#include "common/system/process.h"
#include "proto/worker_api.grpc.pb.h"
#include "worker/service/task_runner.h"

namespace bakefarm {
namespace {

Blob Fetch(pb::WorkerApi::Stub& coordinator, const Digest& id) {
  grpc::ClientContext context;
  pb::FetchBlobRequest request;
  request.set_digest(id);
  const auto stream = coordinator.FetchBlob(&context, request);
  std::string bytes;
  for (pb::BlobChunk chunk; stream->Read(&chunk);) {
    bytes.reserve(chunk.blob_size_bytes());
    bytes += chunk.data();
  }
  const grpc::Status status = stream->Finish();
  Blob blob(std::move(bytes));
  if (blob.Id() != id) {
    throw std::runtime_error(
        std::format("blob {} did not arrive whole: {}", ToHex(id), status.error_message()));
  }
  return blob;
}

pb::Outcome Compute(pb::WorkerApi::Stub& coordinator, TaskRunner& runner, pb::Lease& lease) {
  std::vector<Blob> attached;
  for (std::string& bytes : *lease.mutable_attachments()) attached.emplace_back(std::move(bytes));
  pb::Outcome outcome;
  outcome.set_lease_id(lease.id());
  try {
    TaskResult result = runner.Run(lease.task(), [&](const Digest& id) {
      const auto found = std::ranges::find(attached, id, &Blob::Id);
      return found != attached.end() ? *found : Fetch(coordinator, id);
    });
    outcome.set_result(std::move(result.bytes));
    outcome.set_rays_traced(result.rays_traced);
  } catch (const InputError& error) {
    outcome.set_input_error(error.what());
  } catch (const std::exception& error) {
    outcome.set_failure(error.what());
  }
  return outcome;
}

void LeaseLoop(const std::stop_token& stop, const std::shared_ptr<grpc::Channel>& channel,
               TaskRunner& runner) {
  FlushDenormalsToZero();
  pb::WorkerApi::Stub coordinator(channel);
  pb::ExchangeRequest request;
  while (!stop.stop_requested()) {
    grpc::ClientContext context;
    const std::stop_callback cancel(stop, [&] { context.TryCancel(); });
    pb::ExchangeResponse response;
    if (!coordinator.Exchange(&context, request, &response).ok()) return;
    request.Clear();
    if (response.has_lease()) {
      *request.mutable_outcome() = Compute(coordinator, runner, *response.mutable_lease());
    }
  }
}

}  // namespace

Worker::Worker(const std::shared_ptr<grpc::Channel>& coordinator, int threads)
    : runner_(std::make_shared<TaskRunner>(threads)) {
  for (int i = 0; i < threads; ++i) {
    threads_.emplace_back(
        [coordinator, this](const std::stop_token& stop) { LeaseLoop(stop, coordinator, *runner_); });
  }
}

}  // namespace bakefarm
