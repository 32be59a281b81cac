#pragma once

#include <string>

#include "common/texture/mips.h"

namespace bakefarm {

inline constexpr int kBc6hBlockSide = 4;

// The sides of a level must be multiples of 4.

// Gives each unused texel the light of the nearest used one in its block, which costs the block no precision.
// A block that has none becomes flat.
void FillBlockGutters(MipLevel& level);

// Unsigned BC6H blocks, row by row.
std::string CompressBc6h(const MipLevel& level);

}  // namespace bakefarm
