#pragma once

#include <vector>

#include "common/image/image_codec.h"

namespace bakefarm {

// The alpha of an inspection texel that no triangle reads.
inline constexpr uint8_t kUnusedTexel = 1;

// One level of a lightmap.
struct MipLevel {
  Image light;
  Grid<uint8_t> used;  // 1 where a bilinear read on a triangle may reach.
};

MipLevel TopLevel(Image light, const ByteImage& inspection);

// How far beyond its own square a texel of this level looks for light, in texels of the top level.
constexpr int MipMargin(int level) { return level == 0 ? 0 : 1 << static_cast<unsigned>(level - 1); }

// The top level and `count` smaller ones, whose sides must halve exactly. A texel is the mean of the used
// top texels in its square, or if there are none, of those within MipMargin() of it.
std::vector<MipLevel> MakeMips(MipLevel top, int count);

}  // namespace bakefarm
