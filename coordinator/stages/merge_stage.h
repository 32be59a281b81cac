#pragma once

#include "coordinator/stages/region_stage.h"

namespace bakefarm {

// Puts the regions' results in the state, and closes their seams one region after another. Only the texels
// that a region lit give way, so any other page keeps its bytes.
void MergeRegions(const BakeContext& bake, std::span<const Assignment> assignments,
                  std::vector<LitRegion> regions, BakeState& state);

}  // namespace bakefarm
