#pragma once

#include <cstdint>

#include "common/atlas/texels.h"
#include "worker/geometry/mapping.h"

namespace bakefarm {

// proto/tasks.proto gives the meaning of these.
struct SampleGoal {
  float samples_at_unit_spread = 0;
  float most_samples = 0;
  float darkness = 0;
};

// A large texel takes at least a sample for each ordinary one that it replaces, or its noise would spread
// through the bounce cache.
SampleCounts UniformCounts(const World& world, const Mapping& mapping, const Survey& survey, uint16_t count,
                           bool sparse);

// The samples that each texel still needs, judged by the error measured over its patch. A texel stops
// when one more sample would take less than a fixed amount off its relative error. Adds to `wanted` how many
// that is in all, before the goal's most is applied, and without what large texels take for their size.
SampleCounts PlanSamples(const World& world, const Mapping& mapping, const Survey& survey,
                         const BlockSums& sums, const SampleGoal& goal, float& wanted);

}  // namespace bakefarm
