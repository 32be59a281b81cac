#include "worker/gpu/gpu.h"

#include "worker/gpu/kernels.h"
#include "worker/gpu/snapshot.h"

namespace bakefarm {
namespace {

// While one is traced, the others are packed, sent and fetched.
constexpr int kBatchesAtOnce = 3;
constexpr uint64_t kMostBatchSamples = 4'000'000;  // 200 MB. One block alone may have more.

template <typename T>
std::span<std::byte> BytesOf(std::vector<T>& items) {
  return std::as_writable_bytes(std::span(items));
}

}  // namespace

struct Gpu::Request {
  DeviceJob job;
  uint64_t samples = 0;
  std::vector<RunSums> sums;
  std::vector<GuideTally> tallies;
  std::exception_ptr error;
  bool ended = false;
};

template <typename T>
std::shared_ptr<void> Gpu::Upload(const T& value) {
  Snapshot snapshot(value);
  std::shared_ptr<void> memory = device_->Allocate(snapshot.Bytes().size());
  snapshot.PlaceAt(memory.get());
  device_->Upload(snapshot.Bytes(), memory.get());
  return memory;
}

template <typename T>
const T* Gpu::Resident(const std::shared_ptr<const T>& value) {
  if (!value) return nullptr;
  const std::scoped_lock lock(copies_mutex_);
  Copy& copy = copies_[value.get()];
  if (copy.original.expired()) {
    copy = {value};
    try {
      copy.memory = Upload(*value);
    } catch (...) {
      copy.failure = std::current_exception();
    }
  }
  if (copy.failure) std::rethrow_exception(copy.failure);
  return static_cast<const T*>(copy.memory.get());
}

void Gpu::DropUnused() {
  const std::scoped_lock lock(copies_mutex_);
  std::erase_if(copies_, [](const auto& entry) { return entry.second.original.expired(); });
}

void Gpu::Tidy() {
  DropUnused();
  device_->Trim();
}

DeviceJob Gpu::JobOf(const GatherScene& scene, const GatherWork& work) {
  DropUnused();
  DeviceJob job{Resident(scene.world), Resident(scene.lights), Resident(scene.mapping), Resident(scene.bvh)};
  for (const auto& page : scene.cache) job.cache.push_back(Resident(page));
  job.work = work;
  Groups<uint32_t>::Entries members;
  for (uint32_t run = 0; run < work.runs.size(); ++run) {
    if (work.runs[run].patch != kNone) members.emplace_back(work.runs[run].patch, run);
  }
  job.patch_runs = Groups<uint32_t>(work.guides.size(), members);
  return job;
}

std::optional<uint64_t> Gpu::Gather(const GatherScene& scene, const GatherWork& work, GatherTotals totals,
                                    Cores& cores) {
  if (work.runs.empty()) return 0;
  Request request;
  try {
    request.job = JobOf(scene, work);
    for (const TexelRun& run : work.runs) request.samples += run.count;
    cores.LendDuring([&] { Await(request); });
    if (request.error) std::rethrow_exception(request.error);
  } catch (const GpuUnfit& unfit) {
    if (!on_unfit_) throw;
    on_unfit_(unfit);
    return std::nullopt;
  }
  uint64_t rays = 0;
  for (size_t i = 0; i < work.runs.size(); ++i) {
    totals.sums[work.runs[i].cell] += request.sums[i].sums;
    rays += request.sums[i].rays;
  }
  for (size_t patch = 0; patch < request.tallies.size(); ++patch) {
    for (size_t bin = 0; bin < kGuideBins; ++bin) totals.tallies[patch][bin] += request.tallies[patch][bin];
  }
  return rays;
}

// Any thread that is waiting may run a batch for the others.
void Gpu::Await(Request& request) {
  std::unique_lock lock(mutex_);
  waiting_.push_back(&request);
  for (;;) {
    batch_ended_.wait(
        lock, [&] { return request.ended || (!waiting_.empty() && batches_running_ < kBatchesAtOnce); });
    if (request.ended) return;
    const std::vector<Request*> batch = TakeBatch();
    ++batches_running_;
    lock.unlock();
    RunOrSplit(batch);
    lock.lock();
    --batches_running_;
    for (Request* member : batch) member->ended = true;
    batch_ended_.notify_all();
  }
}

std::vector<Gpu::Request*> Gpu::TakeBatch() {
  std::vector<Request*> batch;
  for (uint64_t samples = 0; !waiting_.empty(); waiting_.pop_front()) {
    samples += waiting_.front()->samples;
    if (samples > kMostBatchSamples && !batch.empty()) break;
    batch.push_back(waiting_.front());
  }
  return batch;
}

// A smaller batch may fit where a large one does not.
void Gpu::RunOrSplit(std::span<Request* const> requests) {
  try {
    Run(requests);
  } catch (...) {
    if (requests.size() == 1) {
      requests[0]->error = std::current_exception();
      return;
    }
    RunOrSplit(requests.first(requests.size() / 2));
    RunOrSplit(requests.subspan(requests.size() / 2));
  }
}

void Gpu::Run(std::span<Request* const> requests) {
  DeviceBatch batch;
  for (const Request* request : requests) {
    const GatherWork& work = batch.jobs.emplace_back(request->job).work;
    batch.first_runs.push_back(batch.first_runs.back() + work.runs.size());
    batch.first_patches.push_back(batch.first_patches.back() + work.guides.size());
    for (const TexelRun& run : work.runs) {
      batch.first_samples.push_back(batch.first_samples.back() + run.count);
    }
  }
  const std::shared_ptr<void> samples = device_->Allocate(batch.first_samples.back() * sizeof(DeviceSample));
  const std::shared_ptr<void> sums = device_->Allocate(batch.first_runs.back() * sizeof(RunSums));
  const std::shared_ptr<void> tallies = device_->Allocate(batch.first_patches.back() * sizeof(GuideTally));
  batch.samples = static_cast<DeviceSample*>(samples.get());
  batch.sums = static_cast<RunSums*>(sums.get());
  batch.tallies = static_cast<float*>(tallies.get());

  const std::shared_ptr<void> sent = Upload(batch);
  const auto* on_device = static_cast<const DeviceBatch*>(sent.get());
  device_->Launch(Kernel::kTraceSample, on_device, batch.first_samples.back());
  device_->Launch(Kernel::kSumRun, on_device, batch.first_runs.back());
  device_->Launch(Kernel::kTallyBin, on_device, batch.first_patches.back() * kGuideBins);

  std::vector<RunSums> all_sums(batch.first_runs.back());
  std::vector<GuideTally> all_tallies(batch.first_patches.back());
  device_->Download(batch.sums, BytesOf(all_sums));
  device_->Download(batch.tallies, BytesOf(all_tallies));
  for (size_t i = 0; i < requests.size(); ++i) {
    requests[i]->sums.assign(all_sums.begin() + batch.first_runs[i],
                             all_sums.begin() + batch.first_runs[i + 1]);
    requests[i]->tallies.assign(all_tallies.begin() + batch.first_patches[i],
                                all_tallies.begin() + batch.first_patches[i + 1]);
  }
}

}  // namespace bakefarm
