#pragma once

#include "common/space/far_cell.h"
#include "worker/geometry/world.h"

namespace bakefarm {

// The finest far cells of everything that blocks light. Their boxes together cover every such face, so a
// closed room stays closed.
std::vector<FarCell> Coarsen(const World& world);

}  // namespace bakefarm
