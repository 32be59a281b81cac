#pragma once

#include "coordinator/stages/region_stage.h"

namespace bakefarm {

// Lights the assignments, as many at once as the workers can use and memory allows. Each one's result goes
// into the checkpoint, and its samples are then deleted, so the disk holds only those of a few regions.
std::vector<LitRegion> LightRegions(const BakeContext& bake, const WorldAtlas& atlas,
                                    std::span<const Assignment> assignments, Draft& draft);

// Deletes what that left in a checkpoint.
void ForgetRegions(const Checkpoint& checkpoint);

}  // namespace bakefarm
