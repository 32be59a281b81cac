#pragma once

#include <vector>

#include "common/atlas/finish_window.h"
#include "common/atlas/seams.h"
#include "coordinator/stages/shared_scene.h"

namespace bakefarm {

// Each ticket has a vector<SeamPoint>.
std::vector<Ticket> StartSeams(Job& job, const MappedScene& mapped);

// Closes the seams of the light, and of each family of layers. Only the texels that `free` marks give way.
// A page that no point is on may be empty, and so may the mask of one that has no free texel.
void StitchPages(Job& job, const LayerPlan& plan, const std::vector<SeamPoint>& points,
                 std::span<const Grid<uint8_t>> free, std::vector<FinishedTexels>& pages);

}  // namespace bakefarm
