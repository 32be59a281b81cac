#pragma once

// Formats of four bytes a texel, in which the three channels share one scale.

#include <span>
#include <string>

#include "common/texture/mips.h"

namespace bakefarm {

// Three 9-bit mantissas and a 5-bit exponent for each colour, clamped to 65408.
std::string PackRgb9e5(std::span<const Rgb> colors);

// The least power of two that no used texel exceeds.
float RgbmRange(const MipLevel& page);
// light = sRGB-decoded RGB * A^2.2 * range
ByteImage PackRgbm(const Image& light, float range);

}  // namespace bakefarm
