#pragma once

#include <functional>

#include "coordinator/gltf/imported.h"

namespace bakefarm {

struct TilePiece {
  Int3 cell;  // The lowest tile of its cube.
  Int3 tile;  // The one that owns it.
  Mesh mesh;  // In the frame of the whole.
  MeshSource source;
};

// Cuts one instance of a mesh into cubes of 2^level tiles a side. Planes are taken in one order for the
// whole world, so faces that share an edge split it at the same points, whatever piece they are in.
void CutIntoCubes(Mesh mesh, MeshSource source, const Transform& to_world, const TileGrid& grid, int level,
                  const std::function<void(TilePiece)>& take);

}  // namespace bakefarm
