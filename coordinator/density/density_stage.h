#pragma once

#include <optional>
#include <span>

#include "common/settings/settings.h"
#include "coordinator/regions/regions.h"

namespace bakefarm {

// What the first bake of a world chose. Later ones keep it.
struct Density {
  double texel_size_m = 0;  // At a texel scale of 1: a typical size.
  double price = 0;   // The relative error, times the square metres that have it, that a texel must remove.
  double unit_m = 0;  // The texel of a uniform bake, which sets how closely light is measured.
  double finest_m = 0;
  double darkness = 0;

  bool IsChosen() const { return unit_m > 0; }
};

// Automatic density: measures where light varies on some meshes, and replaces them by meshes that have texel
// scales, and are subdivided where a chart is to be split. Lay them out at the texel size that it returns.
// `regions` is out of date afterwards. Unless a density is `frozen`, `meshes` must be all of them.
Density ChooseDensity(Job& job, ImportedScene& world, const Regions& regions, const Settings& settings,
                      std::span<const uint32_t> meshes, std::optional<Density> frozen);

}  // namespace bakefarm
