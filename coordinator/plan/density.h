#pragma once

#include "common/settings/settings.h"
#include "coordinator/plan/measure.h"

namespace bakefarm {

// The size asked for, or else one that suits the scene and aims to stay within the texel budget.
double ChooseTexelSize(const SceneMeasures& measures, const Settings& settings);

}  // namespace bakefarm
