#pragma once

#include <cstdint>
#include <span>

#include "common/atlas/layout.h"

namespace bakefarm {

// Packs a mesh's charts so that no bilinear read on one reaches a texel of another. Buried charts
// shrink to 2 by 2 texels.
MeshLayout PackSheets(Charts charts, std::span<const uint8_t> buried, int page_size, int padding);

// Packs sheets onto pages whose sides are multiples of 4.
Packing PackPages(std::span<const Int2> sheet_sizes, int page_size);

}  // namespace bakefarm
