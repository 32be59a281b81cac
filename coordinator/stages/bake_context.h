#pragma once

#include "common/atlas/layer_plan.h"
#include "coordinator/rebake/fingerprint.h"
#include "coordinator/regions/regions.h"

namespace bakefarm {

// What every stage of a bake works with.
struct BakeContext {
  Job& job;
  ImportedScene& world;
  const Fingerprint& print;
  Regions& regions;
  const Settings& settings;
  LayerPlan layers;
};

}  // namespace bakefarm
