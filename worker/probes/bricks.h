#pragma once

#include <span>

#include "common/probes/probe_tasks.h"
#include "worker/trace/traced_scene.h"

namespace bakefarm {

// Cuts cells along their walls, and gives each piece a brick of the probes that it can see.
CutCells MakeBricks(const TracedScene& scene, uint32_t tile, const ProbeGrid& grid,
                    std::span<const ProbeCell> cells, uint64_t& rays_traced);

}  // namespace bakefarm
