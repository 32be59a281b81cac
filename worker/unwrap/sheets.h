#pragma once

#include <cstdint>
#include <span>

#include "common/atlas/layout.h"
#include "worker/unwrap/packer.h"

namespace bakefarm {

// Packs a mesh's charts so that no bilinear read on one reaches a texel of another. Buried charts
// shrink to 2 by 2 texels.
MeshLayout PackSheets(Charts charts, std::span<const uint8_t> buried, int page_size, int padding,
                      const PackingRules& rules = {});

// Gives a sheet of authored UVs its margin. Finds fault if its charts share a cell, unless `keep_unsound`.
AuthoredLayout ApplyRules(AuthoredLayout authored, const PackingRules& rules, bool keep_unsound);

// Packs sheets onto pages whose sides are multiples of 4 and of a cell. The sheets hold their own margins.
Packing PackPages(std::span<const Int2> sheet_sizes, int page_size, const PackingRules& rules = {});

}  // namespace bakefarm
