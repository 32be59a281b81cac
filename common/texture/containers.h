#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "common/math/vec.h"

namespace bakefarm {

enum class TexelFormat : uint8_t { kBc6h, kRgb9e5 };

// `levels` holds the packed texels of each mip level, the largest first.
std::string WriteBc6hDds(Int2 size, std::span<const std::string> levels);
// A depth of 0 makes a flat texture.
std::string WriteKtx2(TexelFormat format, Int2 size, int depth, std::span<const std::string> levels);

}  // namespace bakefarm
