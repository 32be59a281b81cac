#pragma once

#include "common/settings/settings.h"
#include "coordinator/plan/measure.h"

namespace bakefarm {

// The number asked for, or else one that suits this much surface.
double TexelBudget(double area_m2, const Settings& settings);

// Finer texels would show nothing more.
double FinestTexelM(const SceneMeasures& measures);

// The size asked for, or else the uniform one that suits the scene and aims to stay within the texel budget.
double ChooseTexelSize(const SceneMeasures& measures, const Settings& settings);

}  // namespace bakefarm
