#pragma once

#include <cmath>

#include "common/math/vec.h"
#include "common/space/vtcode.h"

namespace bakefarm {

// Cuts the world into cubes of 1024 voxels a side. The world's origin is the centre of tile (0, 0, 0).
struct TileGrid {
  double voxel_size_m = 0.25;

  HOST_DEVICE double TileSize() const { return voxel_size_m * kTileVoxels; }
  Int3 TileAt(DVec3 p) const {
    const DVec3 at = p / TileSize() + DVec3::All(0.5);
    return DVec3{std::floor(at.x), std::floor(at.y), std::floor(at.z)}.As<int>();
  }
  // A tile's centre. Its geometry is stored relative to this, so floats stay precise.
  HOST_DEVICE DVec3 Origin(Int3 tile) const { return tile.As<double>() * TileSize(); }
};

}  // namespace bakefarm
