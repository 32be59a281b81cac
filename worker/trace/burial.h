#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/atlas/layout.h"
#include "worker/trace/traced_scene.h"

namespace bakefarm {

// For each chart from `begin` to `end`: 1 if, in every instance, each of its texels is inside a solid
// or pressed against another face. One texel in the open is enough to keep a chart.
std::vector<uint8_t> FindBuriedCharts(const TracedScene& scene, std::span<const uint32_t> instances,
                                      const Charts& charts, uint32_t begin, uint32_t end,
                                      uint64_t& rays_traced);

}  // namespace bakefarm
