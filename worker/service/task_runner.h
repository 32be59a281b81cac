#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "common/blob/blob.h"
#include "worker/geometry/mapping.h"
#include "worker/gpu/offload.h"
#include "worker/service/resident.h"
#include "worker/trace/traced_scene.h"

namespace bakefarm {
namespace pb {
class Task;
}

using BlobFetcher = std::function<Blob(const Digest&)>;

struct TaskResult {
  std::string bytes;
  uint64_t rays_traced = 0;
};

// Computes tasks. Threads share one runner, and with it the scene that they work on.
class TaskRunner {
 public:
  // The scenes that it holds take up to half of the memory. `offload` may be null, and must outlive it.
  TaskRunner(int threads, uint64_t memory_bytes, Offload* offload = nullptr)
      : threads_(threads), memory_bytes_(memory_bytes), offload_(offload) {}

  // The caller holds one of the cores.
  TaskResult Run(const pb::Task& task, const BlobFetcher& fetch, Cores& cores);

 private:
  class Execution;

  static constexpr size_t kJobs = 2;  // That it can serve by turns without loading them again.

  void MakeRoomFor(const Scene& scene);

  int threads_;
  uint64_t memory_bytes_;
  Offload* offload_;
  Resident<World> worlds_{1};
  Resident<TracedScene> scenes_{kJobs};
  Resident<Charts> charts_{4};
  Resident<Mapping> mappings_{kJobs};
  Resident<TileCache> caches_{kJobs * kMostCachedTiles};
  Resident<std::vector<Image>> pages_{1};
};

}  // namespace bakefarm
