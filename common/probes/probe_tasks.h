#pragma once

// What the tasks that make probes take and give. Positions are in the frame of the tile.

#include <tuple>
#include <vector>

#include "common/probes/probe_volume.h"
#include "common/scene/material.h"

namespace bakefarm {

// Of a tile's surface, in squares of the spacing. A probe goes to about every other.
inline constexpr double kMostProbeSquares = 1e6;
// Cells of the lattice along a side.
inline constexpr double kMostProbeCells = 1U << 20U;

// The lattice that a tile's probes stand on, and where it meets surfaces.
struct ProbeSurvey {
  bool Fits() const {
    return area_m2 <= kMostProbeSquares * Square(grid.spacing_m) &&
           MaxComponent(grid.bounds.Size()) <= kMostProbeCells * grid.spacing_m;
  }

  ProbeGrid grid;
  double area_m2 = 0;  // Of the tile's own instances.
  Box surface_bounds;  // Likewise.
  // The cells of twice the spacing that hold a surface, in order. Empty unless it fits.
  std::vector<Int3> touched;

  static auto Fields(auto& self) {
    return std::tie(self.grid, self.area_m2, self.surface_bounds, self.touched);
  }
};

// Where to put some probes.
struct ProbeSites {
  enum class Kind : uint8_t { kLattice, kGiven, kAdded };

  Kind kind = Kind::kLattice;
  float spacing_m = 0;
  uint32_t paths = 0;  // For each.
  std::vector<Vec3> positions;

  static auto Fields(auto& self) { return std::tie(self.kind, self.spacing_m, self.paths, self.positions); }
};

// A leaf of the octree, with the probes that may light it.
struct ProbeCell {
  Cube cube;
  ProbeBrick probes{};  // None where there is none.
  std::array<Vec3, kOctants> positions;
};

// Some cells, cut along their walls. Links count from this batch's first cut and brick.
struct CutCells {
  // In a brick, this plus an index into `added`.
  static constexpr uint32_t kFirstAdded = 1U << 31U;

  std::vector<ProbeLink> roots;  // One for each cell.
  std::vector<ProbeCut> cuts;
  std::vector<ProbeBrick> bricks;
  std::vector<Vec3> added;  // Where more probes are needed.

  static auto Fields(auto& self) { return std::tie(self.roots, self.cuts, self.bricks, self.added); }
};

}  // namespace bakefarm
