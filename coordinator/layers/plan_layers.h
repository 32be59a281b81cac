#pragma once

#include <string>
#include <vector>

#include "common/atlas/layer_plan.h"
#include "common/scene/scene.h"
#include "common/settings/settings.h"
#include "proto/report.pb.h"

namespace bakefarm {

// Gives the whole world's lamps their channels of the shadow mask, and checks its groups. Throws InputError.
void PrepareLights(const Settings& settings, std::vector<std::string> lamp_names, Scene& scene,
                   v1::Report& report);

// `names` are those of the whole world.
LayerPlan PlanLayers(const Settings& settings, const LightNames& names);

// The memory that the layers add to each texel of a bake. They add about as much to its checkpoint.
double LayerBytesPerTexel(const LayerPlan& plan);

}  // namespace bakefarm
