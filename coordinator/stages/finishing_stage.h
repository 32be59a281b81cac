#pragma once

#include <vector>

#include "common/atlas/finish_window.h"
#include "coordinator/stages/lighting_stage.h"

namespace bakefarm {

// Denoises and mends the pages in fixed, overlapping windows: those that hold a wanted block.
std::vector<FinishedTexels> DenoisePages(Job& job, const MappedScene& mapped, LitAtlas lit,
                                         const std::vector<bool>& wanted);

}  // namespace bakefarm
