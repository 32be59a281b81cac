#pragma once

// Has the workers do each step of making a tile's probes, and checks what they return.

#include "common/probes/probe_tasks.h"
#include "common/probes/probe_transfer.h"
#include "coordinator/stages/tile_work.h"

namespace bakefarm {

// Throws InputError if the spacing is too fine for the tile.
ProbeSurvey SurveyForProbes(const TileWork& work);

std::vector<Probe> TraceSites(const TileWork& work, const ProbeSites& sites);
ProbeTransfer TraceTransferAt(const TileWork& work, const ProbeSites& sites);

// Each returns CutCells.
std::vector<Ticket> StartCutting(const TileWork& work, const ProbeGrid& grid,
                                 std::span<const ProbeCell> cells, size_t probe_count);

// Returns vector<Tetrahedron>.
Ticket StartTetrahedra(const TileWork& work, const std::vector<Vec3>& positions);

}  // namespace bakefarm
