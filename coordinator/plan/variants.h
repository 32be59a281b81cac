#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "coordinator/gltf/imported.h"

namespace bakefarm {

// Instances of one mesh whose scales are close enough to share a lightmap layout.
struct Variant {
  std::vector<uint32_t> instances;  // The first sets the scale.
};

// Of those among `instances` that have a lightmap. A texel scale counts as a scale.
std::vector<Variant> GroupByScale(const ImportedScene& imported, std::span<const uint32_t> instances);

// What unwrapping needs of an instance's mesh, scaled so that a texel is 1 long.
Mesh InTexels(const Mesh& source, const Instance& instance, double texel_size_m);

}  // namespace bakefarm
