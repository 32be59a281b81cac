#pragma once

// Probes and vertex light, which are made a tile at a time.

#include <set>

#include "common/space/edits.h"
#include "coordinator/stages/assignment.h"
#include "coordinator/stages/bake_context.h"
#include "coordinator/stages/bake_state.h"

namespace bakefarm {

bool AnyTileOutputs(const Settings& settings);

// The files of some of the world's tiles, whose instances the region must hold. They depend on no other
// tile's, and hold no number that is the region's own. `caches` may be empty.
std::vector<std::vector<TileFile>> BakeTileOutputs(const BakeContext& bake, Job& job, const Region& region,
                                                   const MappedScene& mapped, std::span<const Blob> caches,
                                                   std::span<const uint32_t> tiles);

// Records what each tile's files follow, and returns the tiles whose files are out of date.
std::set<uint32_t> MarkStaleTiles(const BakeContext& bake, const Edits& edits,
                                  std::span<const Renewal> renewals, BakeState& state);

}  // namespace bakefarm
