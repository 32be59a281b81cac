#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "common/image/grid.h"

namespace bakefarm {

using Rgba8 = std::array<uint8_t, 4>;
using ByteImage = Grid<Rgba8>;  // Alpha is not premultiplied.

// These throw InputError with the cause. `format` is "png", "jpeg" or "webp".
ByteImage DecodeByteImage(std::string_view bytes, std::string_view format);
// Whole-number formats are taken as sRGB, and floating-point ones as linear.
Image ReadLinearImage(const std::filesystem::path& path);

std::string EncodeHalfExr(const Image& image);
std::string EncodePng(const ByteImage& image);

}  // namespace bakefarm
