#include "worker/service/worker.h"

#include <algorithm>

#include "common/errors.h"
#include "common/monitor/log.h"
#include "common/system/process.h"
#include "common/text/utf8.h"
#include "common/version.h"
#include "proto/worker_api.grpc.pb.h"
#include "worker/service/task_runner.h"

namespace bakefarm {
namespace {

using namespace std::chrono_literals;

constexpr Duration kPauseAfterError = 500ms;
constexpr Duration kKeepScenesFor = 60s;
constexpr Duration kTimeToSayGoodbye = 1s;

// A task's inputs are no longer served: another worker has done it, or its coordinator has gone.
struct InputsGone : std::exception {};

}  // namespace

Worker::Worker(Link& link, int threads, BlobCache* cache, uint64_t memory_bytes, Offload* offload)
    : link_(link),
      cache_(cache),
      offload_(offload),
      core_count_(threads),
      cores_(threads),
      memory_bytes_(memory_bytes),
      leases_(threads + (offload != nullptr ? offload->BlocksAtOnce() : 0)),
      working_threads_(static_cast<int>(leases_.size())) {
  name_.set_id(HostName() + "-" + RandomHex(6));
  name_.set_version(kVersion);
  name_.set_task_revision(kTaskRevision);
  threads_.emplace_back([this] { BeatRegularly(); });
  for (uint32_t thread = 0; thread < leases_.size(); ++thread) {
    threads_.emplace_back([this, thread] { Work(thread); });
  }
}

Worker::~Worker() {
  stopping_.request_stop();
  leaving_.request_stop();
}

void Worker::Leave(Duration patience) {
  leaving_.request_stop();
  for (const Time end = Now() + patience; working_threads_ > 0 && Now() < end;) {
    std::this_thread::sleep_for(10ms);
  }
  stopping_.request_stop();
  threads_.front().join();
  const std::jthread goodbye([this](const std::stop_token& stop) { Beat(true, stop); });
  for (const Time end = Now() + kTimeToSayGoodbye; connected_ && Now() < end;) {
    std::this_thread::sleep_for(10ms);
  }
}

std::string Worker::Refusal() {
  const std::scoped_lock lock(mutex_);
  return refusal_;
}

bool Worker::Check(const grpc::Status& status) {
  const grpc::StatusCode code = status.error_code();
  if (code != grpc::UNAUTHENTICATED && code != grpc::FAILED_PRECONDITION && code != grpc::UNIMPLEMENTED) {
    return status.ok();
  }
  const std::scoped_lock lock(mutex_);
  refusal_ =
      code == grpc::UNIMPLEMENTED ? "that address is not a bakefarm coordinator" : status.error_message();
  stopping_.request_stop();
  leaving_.request_stop();
  return false;
}

// An outcome stays in the request until a reply acknowledges it.
void Worker::Work(uint32_t thread) {
  FlushDenormalsToZero();
  pb::ExchangeRequest request;
  *request.mutable_worker() = name_;
  request.set_thread(thread);
  while (!stopping_.stop_requested() && (request.has_outcome() || !leaving_.stop_requested())) {
    const bool has_core = cores_.Take(request.has_outcome(), leaving_.get_token());
    request.set_wants_task(has_core && !leaving_.stop_requested());
    if (request.wants_task() || request.has_outcome()) Exchange(request);
    if (has_core) cores_.Give();
  }
  --working_threads_;
}

void Worker::Exchange(pb::ExchangeRequest& request) {
  const std::stop_token stop = (request.wants_task() ? leaving_ : stopping_).get_token();
  pb::ExchangeResponse response;
  const auto exchange = [&](const Channel& channel, grpc::ClientContext& context) {
    return pb::WorkerApi::Stub(channel).Exchange(&context, request, &response);
  };
  if (!Check(link_.Call(exchange, Link::kForever, stop))) {
    Sleep(kPauseAfterError, stop);
    return;
  }
  request.clear_outcome();
  {
    const std::scoped_lock lock(mutex_);
    leases_[request.thread()] = response.has_lease() ? std::optional(response.lease().id()) : std::nullopt;
  }
  if (response.has_lease()) *request.mutable_outcome() = Compute(*response.mutable_lease());
}

std::shared_ptr<TaskRunner> Worker::Runner() {
  const std::scoped_lock lock(mutex_);
  last_used_ = Now();
  if (!runner_) runner_ = std::make_shared<TaskRunner>(core_count_, memory_bytes_, offload_);
  return runner_;
}

pb::Outcome Worker::Compute(pb::Lease& lease) {
  std::vector<Blob> attached;
  for (std::string& bytes : *lease.mutable_attachments()) attached.emplace_back(std::move(bytes));
  pb::Outcome outcome;
  *outcome.mutable_lease() = lease.id();
  try {
    TaskResult result = Runner()->Run(
        lease.task(),
        [&](const Digest& id) {
          const auto found = std::ranges::find(attached, id, &Blob::Id);
          return found != attached.end() ? *found : Fetch(lease.id(), id);
        },
        cores_);
    outcome.set_result_digest(DigestOf(result.bytes));
    outcome.set_result(std::move(result.bytes));
    outcome.set_rays_traced(result.rays_traced);
    ++tasks_done_;
    rays_ += result.rays_traced;
  } catch (const InputsGone&) {
    outcome.set_given_up(true);
  } catch (const InputError& error) {
    outcome.set_input_error(ValidUtf8(error.what()));
  } catch (const std::exception& error) {
    outcome.set_failure(ValidUtf8(error.what()));
    ++tasks_failed_;
    Log(Level::kError, "task failed", {{"cause", error.what()}});
  }
  return outcome;
}

Blob Worker::Fetch(const pb::LeaseId& lease, const Digest& id) {
  if (std::optional<Blob> cached = cache_ != nullptr ? cache_->Find(id) : std::nullopt) return *cached;
  pb::FetchBlobRequest request;
  *request.mutable_lease() = lease;
  request.set_digest(id);
  std::string bytes;
  const auto fetch = [&](const Channel& channel, grpc::ClientContext& context) {
    bytes.clear();
    const auto stream = pb::WorkerApi::Stub(channel).FetchBlob(&context, request);
    for (pb::BlobChunk chunk; stream->Read(&chunk);) {
      bytes.reserve(chunk.blob_size_bytes());
      bytes += chunk.data();
    }
    return stream->Finish();
  };
  if (!Check(link_.Call(fetch, Link::kForever, stopping_.get_token()))) throw InputsGone();
  bytes_fetched_ += bytes.size();
  Blob blob(std::move(bytes));
  if (blob.Id() != id) throw std::runtime_error(fmt::format("blob {} did not arrive whole", ToHex(id)));
  if (cache_ != nullptr) cache_->Add(blob);
  return blob;
}

Duration Worker::Beat(bool leaving, const std::stop_token& stop) {
  pb::HeartbeatRequest request;
  *request.mutable_worker() = name_;
  request.set_host(HostName());
  request.set_threads(core_count_);
  request.set_memory_bytes(MemoryBytes());
  request.set_drained(drained_);
  request.set_leaving(leaving);
  {
    const std::scoped_lock lock(mutex_);
    for (const std::optional<pb::LeaseId>& lease : leases_) {
      if (lease) *request.add_leases() = *lease;
    }
  }
  pb::HeartbeatResponse response;
  const auto beat = [&](const Channel& channel, grpc::ClientContext& context) {
    return pb::WorkerApi::Stub(channel).Heartbeat(&context, request, &response);
  };
  const grpc::Status status = link_.Call(beat, 0s, stop);
  const bool connected = Check(status) && !leaving;
  const bool changed = connected_.exchange(connected) != connected;
  if (changed && connected) Log(Level::kInfo, "connected");
  if (!status.ok() && !stop.stop_requested() && (changed || Now() > next_complaint_)) {
    Log(Level::kWarning, "no coordinator is available", {{"cause", status.error_message()}});
    next_complaint_ = Now() + 1min;
  }
  if (!connected) return kPauseAfterError;
  drained_ = response.drained();
  return std::chrono::milliseconds(response.next_in_ms());
}

void Worker::BeatRegularly() {
  const std::stop_token stop = stopping_.get_token();
  while (Sleep(Beat(false, stop), stop)) {
    std::unique_lock lock(mutex_);
    if (runner_.use_count() > 1) last_used_ = Now();
    if (!runner_ || Now() - last_used_ < kKeepScenesFor) continue;
    // An idle worker may be on an artist's machine, which wants its memory back.
    std::shared_ptr<TaskRunner> idle = std::move(runner_);
    lock.unlock();
    idle = nullptr;
    if (offload_ != nullptr) offload_->Tidy();
    ReturnFreedMemory();
  }
}

Metrics Worker::Measure() {
  Metrics metrics;
  metrics.AddGauge("worker_connected", "Whether the last heartbeat was answered.", connected_ ? 1 : 0);
  metrics.AddGauge("worker_threads", "Tasks that it can compute at once.", core_count_);
  metrics.AddGauge("worker_memory_bytes", "Resident memory.", static_cast<double>(MemoryBytes()));
  metrics.AddGauge("worker_cache_bytes", "Size of the blob cache.",
                   cache_ != nullptr ? static_cast<double>(cache_->SizeBytes()) : 0);
  metrics.AddCounter("worker_tasks_done_total", "Tasks computed.", tasks_done_);
  metrics.AddCounter("worker_tasks_failed_total", "Tasks that ended in an error.", tasks_failed_);
  metrics.AddCounter("worker_rays_total", "Rays traced.", rays_);
  metrics.AddCounter("worker_fetched_bytes_total", "Shared blobs fetched from the coordinator.",
                     bytes_fetched_);
  return metrics;
}

}  // namespace bakefarm
