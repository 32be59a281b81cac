#pragma once

#include "coordinator/rebake/compare.h"
#include "coordinator/stages/bake_context.h"
#include "coordinator/stages/bake_state.h"

namespace bakefarm {

// Whether enough of the earlier atlas still fits for this to be an edit, and not another scene.
bool IsAnEdit(const BakeState& earlier, const Comparison& comparison);

// Fills a new state with all of the earlier one that still fits, and gives the world's instances the meshes
// that they were baked with. Returns those that need a place on the pages. Some have a layout already.
std::vector<uint32_t> CarryOver(const BakeContext& bake, BakeState earlier, const Comparison& comparison,
                                BakeState& state);

// Notes in the state which of the world's meshes are no longer as they were imported.
void RecordRefinedMeshes(const ImportedScene& world, std::span<const StoredMesh> imported,
                         std::span<const Instance> imported_instances, BakeState& state);

}  // namespace bakefarm
