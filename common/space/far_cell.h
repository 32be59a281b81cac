#pragma once

#include "common/math/box.h"
#include "common/math/color.h"
#include "common/space/tile_grid.h"
#include "common/space/vtcode.h"

namespace bakefarm {

// What one coarse cell of a tile's octree looks like from far away.
struct FarCell {
  Int3 tile;
  VtCode code = VtCode::Root();
  Box bounds;  // Of what it holds, relative to the tile's origin.
  float area_m2 = 0;
  Rgb reflected, emitted;  // Summed over that area.

  void Add(const FarCell& part) {
    bounds.Add(part.bounds);
    area_m2 += part.area_m2;
    reflected += part.reflected;
    emitted += part.emitted;
  }
};

// The finest layer that is kept: the first whose cells are 8 m across.
inline int FinestFarLayer(const TileGrid& grid) {
  return std::clamp(static_cast<int>(std::ceil(std::log2(8 / grid.voxel_size_m))), 0, kRootLayer);
}

}  // namespace bakefarm
