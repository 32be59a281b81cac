#pragma once

#include <cstdint>
#include <span>

#include "common/atlas/texels.h"
#include "common/settings.h"

namespace bakefarm {

// What one adaptive pass aims for.
struct SampleGoal {
  // For a texel whose samples have a standard deviation as large as its light.
  float samples_at_unit_spread = 0;
  float most_samples = 0;
  // Earlier passes read a rougher bounce cache, so they count for less once a texel takes more.
  float earlier_weight = 1;
};

// A higher quality starts with the goals of the lower ones, so it reuses all of their samples.
std::span<const SampleGoal> GoalsFor(Quality quality);

SampleCounts UniformCounts(const Grid<TexelFlags>& flags, uint16_t count);

// The samples that each texel still needs, judged by the error measured over its patch. A texel stops
// when one more sample would take less than a fixed amount off its relative error. Errors in light
// that is darker than `darkness` count for less.
SampleCounts PlanSamples(const Survey& survey, const BlockSums& sums, const SampleGoal& goal, float darkness);

}  // namespace bakefarm
