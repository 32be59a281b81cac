#pragma once

#include "common/space/edits.h"
#include "coordinator/stages/bake_state.h"
#include "coordinator/stages/layout_stage.h"

namespace bakefarm {

// A sheet's drift is kept for squares of this side.
inline constexpr int kDriftSquare = 16;

// Adds to the state's drift the most that the edits can have changed each part of each lightmap, as a share
// of the light that it has. Returns false, having changed nothing that matters, if they reach so much of the
// world that it is quicker to light it all.
bool AddDrift(const BakeContext& bake, const Edits& edits, BakeState& state);

}  // namespace bakefarm
