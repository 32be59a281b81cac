#pragma once

#include <span>
#include <vector>

#include "common/atlas/density_cells.h"
#include "worker/geometry/mapping.h"
#include "worker/trace/traced_scene.h"

namespace bakefarm {

// Measures each cell along two strips that cross in it, and gives the sum over some instances of the charts'
// mesh. One that is listed twice is measured along other strips. Cells that are near one another should be so
// in the list. `mapping` need place no triangle.
std::vector<CellLight> MeasureCells(const TracedScene& scene, const Mapping& mapping,
                                    std::span<const uint32_t> instances, const Charts& charts,
                                    std::span<const DensityCell> cells, uint64_t& rays_traced);

}  // namespace bakefarm
