#pragma once

// The two ways to choose where probes go. Each refines the octree, and gives each of its leaves its probes.

#include <functional>
#include <span>

#include "coordinator/probes/probe_octree.h"

namespace bakefarm {

struct PlacedProbes {
  std::vector<Probe> probes;
  std::vector<ProbeBrick> of_cell;  // For each cell of the octree. Only a leaf's counts.
};

using TraceProbes = std::function<std::vector<Probe>(const std::vector<Vec3>& positions)>;

// At the corners of cells, which are split where the light changes most until there are `budget` probes.
PlacedProbes PlaceByLight(ProbeOctree& octree, size_t budget, const TraceProbes& trace);

// Splits cells until each holds at most one of the user's probes, and gives it the nearest.
PlacedProbes PlaceGiven(ProbeOctree& octree, std::vector<Probe> probes);

}  // namespace bakefarm
