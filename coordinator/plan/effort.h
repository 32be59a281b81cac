#pragma once

// How much tracing a quality calls for.

#include <cstdint>
#include <span>

#include "common/atlas/finish_window.h"
#include "common/settings/settings.h"

namespace bakefarm {

// What one adaptive pass aims for.
struct Goal {
  // For a texel whose samples have a standard deviation as large as its light.
  float samples_at_unit_spread = 0;
  float most_samples = 0;
  // Earlier passes read a rougher bounce cache, so they count for less once a texel takes more.
  float earlier_weight = 1;
  // For each texel, to make the bounce cache afresh beforehand. In narrow gaps the cache reads itself, so no
  // other pass improves it. Only where paths are long.
  uint32_t whole_paths = 0;
};

// Final quality starts with the goals of default, so it reuses all of its samples.
std::span<const Goal> GoalsFor(v1::Quality quality);

// For each texel in the first pass that is kept.
uint32_t PilotSamples(v1::Quality quality, uint64_t texels);
// Whether the bounce cache starts from a path for every fourth texel. That is quick, but the error of a
// whole room then outlasts the later passes.
bool StartsSparse(v1::Quality quality, uint64_t texels);
// The whole paths for each texel that a bounce cache takes after its first, if that cost this many rays.
// Usually none.
uint32_t MoreWholePaths(double rays);
// The short passes that a cache of single paths takes before any sample is kept. Only long paths need them.
uint32_t SettlingPasses(const BlockLight::Summary& whole_paths);

// Scales the goals after the first, so that a noisy scene stays within its allowance of rays.
float GoalScale(const BlockLight::Summary& first_goal, bool lacks_cache);

Denoiser ChooseDenoiser(const Settings& settings, const BlockLight::Summary& light);

}  // namespace bakefarm
