#pragma once

#include <cstdint>

#include "common/atlas/layer_plan.h"
#include "worker/geometry/mapping.h"
#include "worker/trace/traced_scene.h"

namespace bakefarm {

// Finds a site for each texel of a block and the walls that run between them, moves texels from behind
// a wall to its front, and adds the light of the key lamps. A `rough` survey may miss shadows that are
// narrower than a texel.
Survey SurveyBlock(const TracedScene& scene, const Mapping& mapping, uint32_t block, const LayerPlan& plan,
                   bool rough, uint64_t& rays_traced);

}  // namespace bakefarm
