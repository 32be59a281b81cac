#pragma once

#include <string>

#include "common/texture/mips.h"

namespace bakefarm {

inline constexpr int kBc6hBlockSide = 4;

// Unsigned BC6H blocks, row by row. The sides must be multiples of 4. A block is fitted to its used
// texels, and its others take the nearest colour that it has.
std::string CompressBc6h(const MipLevel& level);

}  // namespace bakefarm
