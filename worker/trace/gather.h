#pragma once

#include <cstdint>
#include <vector>

#include "worker/geometry/mapping.h"
#include "worker/trace/traced_scene.h"

namespace bakefarm {

struct GatherPass {
  uint32_t block = 0;
  uint32_t pass = 0;
  uint32_t seed = 0;
  Survey survey;
  SampleCounts counts;
  const BounceCache* cache = nullptr;
  std::vector<GuideTally> guides;  // Empty for no guiding.
};

// Traces one pass over a block. The result has no cache.
GatherResult Gather(const TracedScene& scene, const Mapping& mapping, const GatherPass& pass,
                    uint64_t& rays_traced);

// A block's part of the bounce cache: its light so far, smoothed.
CacheBlock MakeCacheBlock(const Survey& survey, const BlockSums& sums, int blur_radius);

}  // namespace bakefarm
