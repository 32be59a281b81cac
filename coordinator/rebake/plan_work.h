#pragma once

#include "coordinator/stages/assignment.h"
#include "coordinator/stages/bake_context.h"
#include "coordinator/stages/bake_state.h"

namespace bakefarm {

struct WorkPlan {
  std::vector<Assignment> assignments;
  std::string reuse;  // For people: what came from the earlier bake. Empty if nothing did.
};

// Fills in the state's meshes and atlas, and says what must be lit. If the world is an edit of an earlier
// bake's, that is only what the edit can have changed.
WorkPlan PlanWork(const BakeContext& bake, double texel_size_m, std::optional<BakeState> earlier,
                  BakeState& state);

}  // namespace bakefarm
