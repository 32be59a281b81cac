#pragma once

#include <absl/container/flat_hash_set.h>

#include <vector>

#include "common/probes/probe_tasks.h"

namespace bakefarm {

// The cells of a tile's probes, while they are being chosen. Coordinates count spacings from the cube's
// corner.
class ProbeOctree {
 public:
  struct Cell {
    Int3 corner;
    int side = 0;
    bool is_split = false;
    std::array<uint32_t, kOctants> children{};  // None for one that is out of bounds.

    Int3 CornerAt(uint32_t octant) const { return corner + OctantOffset(octant) * side; }
  };

  // Splits down to a coarse size wherever there is a surface. The survey must outlive it.
  explicit ProbeOctree(const ProbeSurvey& survey);

  // Cell 0 is the root, and each comes before its children.
  const std::vector<Cell>& Cells() const { return cells_; }
  void Split(uint32_t index);
  // In the order of the tree.
  std::vector<uint32_t> Leaves() const;

  // For a cell that can be split.
  bool HoldsSurface(const Cell& cell) const { return touched_.contains(KeyOf(cell.corner, cell.side)); }
  Vec3 PositionOf(Int3 point) const { return grid_.cube.corner + point.As<float>() * grid_.spacing_m; }
  Cube CubeOf(const Cell& cell) const {
    return {PositionOf(cell.corner), static_cast<float>(cell.side) * grid_.spacing_m};
  }

  // Returns the root. `links` has an entry for each cell, and those of the leaves are filled in.
  ProbeLink AddNodes(std::vector<ProbeLink> links, std::vector<ProbeNode>& nodes) const;

 private:
  using Key = std::array<int, 4>;
  static Key KeyOf(Int3 point, int side) { return {point.x / side, point.y / side, point.z / side, side}; }

  const ProbeGrid& grid_;
  absl::flat_hash_set<Key> touched_;
  std::vector<Cell> cells_;
};

}  // namespace bakefarm
