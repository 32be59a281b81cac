#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "worker/rays/compact_bvh.h"
#include "worker/service/cores.h"
#include "worker/trace/texel_samples.h"

namespace bakefarm {

// What a block's samples read. A GPU keeps its copy of each part for as long as the part lives.
struct GatherScene {
  std::shared_ptr<const World> world;
  std::shared_ptr<const Lights> lights;
  std::shared_ptr<const Mapping> mapping;
  std::shared_ptr<const CompactBvh> bvh;
  std::vector<std::shared_ptr<const CacheBlock>> cache;  // For each page. Null where there is none.
};

// Takes a block's samples in place of a Gatherer. Threads share one.
class Offload {
 public:
  virtual ~Offload() = default;

  // Adds to the totals, and returns the rays that it traced. Or it leaves the work to the caller. The
  // caller's core is lent to another thread while it waits.
  virtual std::optional<uint64_t> Gather(const GatherScene& scene, const GatherWork& work,
                                         GatherTotals totals, Cores& cores) = 0;
  // That should be waiting for it, to keep it busy.
  virtual int BlocksAtOnce() const { return 0; }
  // Frees what is no longer of use, when the worker is idle.
  virtual void Tidy() {}
};

}  // namespace bakefarm
