#pragma once

#include "common/settings/settings.h"
#include "coordinator/plan/measure.h"

namespace bakefarm {

// The size asked for, or else one that suits the scene and aims to stay within the texel budget.
double ChooseTexelSize(const SceneMeasures& measures, const Settings& settings);

// Throws InputError, naming the flag that would help, if the bake cannot fit in the memory that it may use.
void CheckFits(const SceneMeasures& measures, double texel_size_m, const Settings& settings);

// How many regions of a large world can be lit at once within that memory. At least 1.
size_t RegionsThatFit(double texels_each, const Settings& settings);

}  // namespace bakefarm
