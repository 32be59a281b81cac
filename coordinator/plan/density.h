#pragma once

#include <cstdint>

#include "common/scene/scene.h"
#include "common/settings/settings.h"

namespace bakefarm {

struct SceneMeasures {
  double area_m2 = 0;
  double lightmapped_m2 = 0;  // Weighted by the square of the texel scale.
  uint64_t triangles = 0;     // Counting every instance.
  DBox bounds;
  LightNames light_names;
};

SceneMeasures Measure(const Scene& scene);

// The size asked for, or else one that suits the scene and aims to stay within the texel budget.
double ChooseTexelSize(const SceneMeasures& measures, const Settings& settings);

// Throws InputError, naming the flag that would help, if the bake cannot fit in the memory that it may use.
void CheckFits(const SceneMeasures& measures, double texel_size_m, const Settings& settings);

}  // namespace bakefarm
