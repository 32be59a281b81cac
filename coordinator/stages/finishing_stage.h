#pragma once

#include <vector>

#include "coordinator/stages/lighting_stage.h"

namespace bakefarm {

// Denoises and mends the pages in fixed, overlapping windows, then stitches their seams.
std::vector<Image> FinishPages(Job& job, const MappedScene& mapped, size_t tile_count,
                               std::vector<LitBlock> blocks, const Settings& settings);

}  // namespace bakefarm
