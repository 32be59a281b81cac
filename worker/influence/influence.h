#pragma once

#include "common/space/edits.h"
#include "worker/geometry/mapping.h"
#include "worker/trace/traced_scene.h"

namespace bakefarm {

// proto/tasks.proto gives the meaning of these.
struct InfluencePass {
  Edits edits;
  bool has_far_field = false;
  uint32_t batch = 0;
  uint32_t batches = 1;
  uint32_t photons = 0;
};

// Follows all the light that enters an edited box, both as if it passed straight through and as if it were
// scattered, and all the light of an edited lamp. What the edits really changed is no more than that, and it
// needs only the scene as it is now.
Influence TraceInfluence(const TracedScene& scene, const Mapping& mapping, const InfluencePass& pass,
                         uint64_t& rays_traced);

}  // namespace bakefarm
