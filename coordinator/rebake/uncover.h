#pragma once

#include "coordinator/plan/world_atlas.h"
#include "coordinator/stages/bake_context.h"

namespace bakefarm {

// Finds those of some instances that show a chart which their layout has as buried. Adds to the atlas a
// layout for them that buries none, and returns its number for each.
std::map<uint32_t, uint32_t> Uncover(const BakeContext& bake, std::vector<uint32_t> instances,
                                     WorldAtlas& atlas);

}  // namespace bakefarm
