#include "coordinator/service/worker_service.h"

#include <fmt/format.h>

#include "common/monitor/log.h"
#include "common/system/files.h"
#include "common/version.h"
#include "coordinator/service/standby.h"

namespace bakefarm {
namespace {

constexpr Duration kTick = std::chrono::milliseconds(200);
constexpr Duration kLongestWait = std::chrono::seconds(20);
constexpr size_t kMostAttachedBytes = 16 * kChunkBytes;  // The rest is fetched in chunks.

}  // namespace

WorkerService::WorkerService(Scheduler& scheduler)
    : scheduler_(scheduler),
      lease_seconds_({0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1}),
      dispatcher_([this](const std::stop_token& stop) { Dispatch(stop); }) {
  scheduler_.Watch([this] {
    if (parked_ > 0) Wake();
  });
}

WorkerService::~WorkerService() {
  scheduler_.Watch([] {});
}

void WorkerService::SetServing(bool serving) {
  serving_ = serving;
  Wake();
}

void WorkerService::Wake() {
  const std::scoped_lock lock(mutex_);
  woken_ = true;
  wake_.notify_one();
}

grpc::Status WorkerService::Admit(const pb::WorkerName& worker) const {
  if (!serving_) return StandingBy();
  if (worker.task_revision() == kTaskRevision) return grpc::Status::OK;
  Log(Level::kWarning, "worker refused", {{"worker", worker.id()}, {"version", worker.version()}});
  return {grpc::FAILED_PRECONDITION,
          fmt::format("this worker is version {}, with task revision {}, and the coordinator is {}, with {}. "
                      "Install the same version on both",
                      worker.version(), worker.task_revision(), kVersion, kTaskRevision)};
}

bool WorkerService::TryLease(const Call& call) {
  const std::optional<Scheduler::Grant> grant =
      scheduler_.Lease(call.request->worker().id(), call.request->thread());
  if (!grant) return false;
  pb::Lease& lease = *call.response->mutable_lease();
  *lease.mutable_id() = grant->id;
  *lease.mutable_task() = grant->request->task;
  size_t bytes = 0;
  for (const Blob& blob : grant->request->attached) {
    bytes += blob.Bytes().size();
    if (bytes <= kMostAttachedBytes) lease.add_attachments(blob.Bytes());
  }
  call.reactor->Finish(grpc::Status::OK);
  return true;
}

grpc::ServerUnaryReactor* WorkerService::Exchange(grpc::CallbackServerContext* context,
                                                  const pb::ExchangeRequest* request,
                                                  pb::ExchangeResponse* response) {
  const Call call{context, request, response, context->DefaultReactor(), Now()};
  const grpc::Status admitted = Admit(request->worker());
  if (admitted.ok() && request->has_outcome()) {
    scheduler_.Complete(request->worker().id(), request->outcome());
  }
  if (!admitted.ok() || !request->wants_task()) {
    call.reactor->Finish(admitted);
  } else if (TryLease(call)) {
    lease_seconds_.Observe(Seconds(Now() - call.since));
  } else {
    ++parked_;
    const std::scoped_lock lock(mutex_);
    arrivals_.push_back(call);
    woken_ = true;  // A task may have come since it looked.
    wake_.notify_one();
  }
  return call.reactor;
}

void WorkerService::Dispatch(const std::stop_token& stop) {
  std::list<Call> waiting;
  for (Time next_tick; !stop.stop_requested();) {
    {
      std::unique_lock lock(mutex_);
      wake_.wait_until(lock, stop, next_tick, [&] { return std::exchange(woken_, false); });
      waiting.splice(waiting.end(), arrivals_);
    }
    const size_t before = waiting.size();
    if (Now() >= next_tick || !serving_) {
      if (serving_) scheduler_.Tick();
      next_tick = Now() + kTick;  // Others get the scheduler's lock even while Redis is timing out.
      waiting.remove_if([&](const Call& call) {
        if (serving_ && !call.context->IsCancelled() && Now() < call.since + kLongestWait) return false;
        call.reactor->Finish(serving_ ? grpc::Status::OK : StandingBy());
        return true;
      });
    }
    for (auto call = waiting.begin(); call != waiting.end() && scheduler_.HasWork();) {
      call = !call->context->IsCancelled() && TryLease(*call) ? waiting.erase(call) : std::next(call);
    }
    parked_ -= before - waiting.size();
  }
}

grpc::ServerUnaryReactor* WorkerService::Heartbeat(grpc::CallbackServerContext* context,
                                                   const pb::HeartbeatRequest* request,
                                                   pb::HeartbeatResponse* response) {
  const grpc::Status admitted = Admit(request->worker());
  if (admitted.ok()) *response = scheduler_.Heartbeat(*request);
  grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
  reactor->Finish(admitted);
  return reactor;
}

grpc::Status WorkerService::FetchBlob(grpc::ServerContext* /*context*/, const pb::FetchBlobRequest* request,
                                      grpc::ServerWriter<pb::BlobChunk>* writer) {
  if (!serving_) return StandingBy();
  const std::shared_ptr<const TaskRequest> task = scheduler_.Find(request->lease());
  const Blob* blob = task ? task->Find(request->digest()) : nullptr;
  if (blob == nullptr) return {grpc::NOT_FOUND, "no running task needs this blob"};
  pb::BlobChunk chunk;
  chunk.set_blob_size_bytes(blob->Bytes().size());
  InChunks(blob->Bytes(), [&](std::string_view bytes) {
    chunk.set_data(bytes);
    return writer->Write(chunk);
  });
  return grpc::Status::OK;
}

}  // namespace bakefarm
