#pragma once

// Where the pixels of an equirectangular sky are: +Y is the top row, +X the middle column, and +Z lies to its
// right.

#include "common/image/grid.h"

namespace bakefarm {

inline Vec3 SkyDirection(Int2 size, Int2 pixel) {
  const Vec2 uv = CenterOf(pixel) / size.As<float>();
  const float around = 2 * kPi * (uv.x - 0.5F);
  const float radius = std::sin(kPi * uv.y);
  return {radius * std::cos(around), std::cos(kPi * uv.y), radius * std::sin(around)};
}

inline float SkyPixelSolidAngle(Int2 size, int row) {
  const auto height = [&](int y) { return std::cos(std::numbers::pi * y / size.y); };
  return static_cast<float>(2 * std::numbers::pi / size.x * (height(row) - height(row + 1)));
}

}  // namespace bakefarm
