#pragma once

#include "coordinator/stages/bake_state.h"
#include "coordinator/stages/layout_stage.h"

namespace bakefarm {

// Finds room for the sheets of instances that have a layout and no place: in the holes of their tile's pages,
// or else on new pages. Drops the layouts, placements and pages that nothing uses, and moves as few pages as
// it can to close the gaps.
void PlaceNewSheets(const BakeContext& bake, std::span<const uint32_t> instances, BakeState& state);

}  // namespace bakefarm
