#pragma once

#include <cstdint>
#include <vector>

#include "worker/geometry/world.h"

namespace bakefarm {

// For World::whole_masks. A level often shares one masked material for the sake of a few leaves, and its
// walls must still count as walls. It may miss a whole triangle that lies beside a hole in the texture.
std::vector<uint8_t> FindWholeMasks(const World& world);

}  // namespace bakefarm
