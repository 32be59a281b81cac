#pragma once

#include "common/vertex/vertex_light.h"
#include "coordinator/stages/tile_work.h"

namespace bakefarm {

// Lights the vertices of a tile's vertex-lit instances. With none, it gives no primitives.
VertexLight BakeVertices(const TileWork& work);

}  // namespace bakefarm
