#pragma once

#include <vector>

#include "common/atlas/finish_window.h"
#include "common/atlas/seams.h"
#include "coordinator/schedule/job.h"

namespace bakefarm {

// Closes the seams of the light, and of each family of layers.
void StitchPages(Job& job, const LayerPlan& plan, const std::vector<SeamPoint>& points,
                 std::vector<FinishedTexels>& pages);

}  // namespace bakefarm
