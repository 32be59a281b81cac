#pragma once

// Formats of four bytes a texel, in which the three channels share one scale.

#include <span>
#include <string>

#include "common/image/image_codec.h"

namespace bakefarm {

// Three 9-bit mantissas and a 5-bit exponent for each colour, clamped to 65408.
std::string PackRgb9e5(std::span<const Rgb> colors);

// The least power of two that the image's light does not exceed.
float RgbmRange(const Image& light);
// light = sRGB-decoded RGB * A^2.2 * range
ByteImage PackRgbm(const Image& light, float range);

}  // namespace bakefarm
