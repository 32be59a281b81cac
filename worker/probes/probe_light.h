#pragma once

#include <span>

#include "common/probes/probe_tasks.h"
#include "worker/geometry/mapping.h"
#include "worker/trace/traced_scene.h"

namespace bakefarm {

// proto/tasks.proto gives the meaning of these.
struct ProbeBatch {
  uint32_t tile = 0;
  ProbeSites sites;
  uint32_t seed = 0;
  std::vector<const CacheBlock*> cache;  // For each page. Null where there is none.
};

// Moves each probe clear of surfaces, and traces its light unless it is buried.
std::vector<Probe> LightProbes(const TracedScene& scene, const Mapping& mapping, const ProbeBatch& batch,
                               uint64_t& rays_traced);

}  // namespace bakefarm
