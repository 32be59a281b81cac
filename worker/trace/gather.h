#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "common/atlas/layer_plan.h"
#include "worker/geometry/mapping.h"
#include "worker/trace/sample_plan.h"
#include "worker/trace/texel_samples.h"
#include "worker/trace/traced_scene.h"

namespace bakefarm {

// proto/tasks.proto gives the meaning of these.
struct GatherPass {
  uint32_t block = 0;
  uint32_t pass = 0;
  uint32_t seed = 0;
  Survey survey;
  uint32_t uniform_samples = 0;  // Or else as many as the goal calls for.
  SampleGoal goal;
  std::vector<const CacheBlock*> cache;  // For each page. Null where there is none.
  BlockLight earlier;                    // May be empty.
  float earlier_weight = 1;
  bool sparse = false;
  int cache_blur_texels = 0;
  LayerPlan plan;
  std::vector<const LayerCache*> layer_cache;  // As `cache`, or empty.
  // May take the samples of a pass with no layers, and then returns the rays that it traced.
  std::function<std::optional<uint64_t>(const GatherWork&, GatherTotals)> offload;
};

// Traces one pass over a block, and merges it with the earlier ones.
BlockLight Gather(const TracedScene& scene, const Mapping& mapping, const GatherPass& pass,
                  uint64_t& rays_traced);

}  // namespace bakefarm
