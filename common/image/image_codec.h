#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "common/image/grid.h"

namespace bakefarm {

using Rgba8 = std::array<uint8_t, 4>;
using ByteImage = Grid<Rgba8>;  // Alpha is not premultiplied.

// By the first bytes, as OpenImageIO names it: "png", "jpeg", "webp", "openexr" and so on, or "ktx2".
// Empty if it is none that is known.
std::string_view ImageFormat(std::string_view bytes);

// These throw InputError with the cause.
ByteImage DecodeByteImage(std::string_view bytes);
// Whole-number formats are taken as sRGB, and floating-point ones as linear.
Image DecodeLinearImage(std::string_view bytes);

// Stores the light divided by `intensity`.
std::string EncodeHalfExr(Image image, float intensity = 1);
std::string EncodePng(const ByteImage& image);

}  // namespace bakefarm
