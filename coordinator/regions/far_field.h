#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>

#include "common/space/far_cell.h"
#include "coordinator/regions/exact_zone.h"

namespace bakefarm {

// The coarse layers of every tile's octree. A region sees what lies outside its exact zone as their boxes,
// which are ordinary faces: a path that lands on one is lit there and runs on.
class FarField {
 public:
  explicit FarField(const TileGrid& grid) : grid_(grid), finest_layer_(FinestFarLayer(grid)) {}

  void Add(std::span<const FarCell> finest);

  // How far the box of a finest cell can reach from any face that it holds, along an axis.
  double Reach() const { return 2 * SideOf(VtCode({}, finest_layer_)); }

  // Adds one mesh of boxes, its materials, and an instance of it in the scene's first tile.
  void AddTo(Scene& scene, const ExactZone& zone) const;

 private:
  using Octree = absl::flat_hash_map<uint32_t, FarCell>;  // By VTCode.

  double SideOf(VtCode code) const { return grid_.voxel_size_m * code.Side(); }
  DBox BoundsOf(const FarCell& cell) const;
  void Choose(const Octree& octree, VtCode code, const ExactZone& zone,
              std::vector<const FarCell*>& chosen) const;

  TileGrid grid_;
  int finest_layer_;
  std::map<Int3, Octree> octrees_;
};

}  // namespace bakefarm
