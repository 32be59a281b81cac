#pragma once

#include <vector>

#include "common/atlas/finish_window.h"
#include "coordinator/stages/lighting_stage.h"

namespace bakefarm {

// Denoises and mends the pages in fixed, overlapping windows, then stitches their seams.
std::vector<FinishedTexels> FinishPages(Job& job, const MappedScene& mapped, LitAtlas lit);

}  // namespace bakefarm
