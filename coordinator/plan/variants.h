#pragma once

#include <cstdint>
#include <vector>

#include "common/scene/scene.h"

namespace bakefarm {

// Instances of one mesh whose scales are close enough to share a lightmap layout.
struct Variant {
  std::vector<uint32_t> instances;  // The first sets the scale.
};

// Of the instances that have a lightmap. A texel scale counts as a scale.
std::vector<Variant> GroupByScale(const Scene& scene);

// What unwrapping needs of an instance's mesh, scaled so that a texel is 1 long.
Mesh InTexels(const Scene& scene, const Instance& instance, double texel_size_m);

}  // namespace bakefarm
