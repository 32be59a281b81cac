#pragma once

#include "common/image/grid.h"
#include "common/math/triangle.h"

namespace bakefarm {

// A bilinear read uses the texels whose centres are within 1 of it along both axes. Texels a little
// farther are lit too, and a little farther still are reserved, so that rounding never exposes a gap.
inline constexpr float kLitReach = 1 + 1.0F / 32;
inline constexpr float kReservedReach = 1 + 1.0F / 16;

// The texels whose centres are within `reach` of the triangle's bounding box.
inline Rect FootprintBounds(const Corners<Vec2>& uv, float reach) {
  const Vec2 low = Min(uv[0], Min(uv[1], uv[2]));
  const Vec2 high = Max(uv[0], Max(uv[1], uv[2]));
  return {{CeilToInt(low.x - reach - 0.5F), CeilToInt(low.y - reach - 0.5F)},
          {FloorToInt(high.x + reach + 0.5F), FloorToInt(high.y + reach + 0.5F)}};
}

// Conservative rasterization. Calls `visit(y, begin_x, end_x)` for each row of the texels in `clip`
// whose centres are within `reach` of the triangle along both axes.
template <typename Visit>
void ForEachFootprintRow(const Corners<Vec2>& uv, float reach, const Rect& clip, Visit visit) {
  const Rect bounds = FootprintBounds(uv, reach).Clipped(clip);
  for (int y = bounds.low.y; y < bounds.high.y; ++y) {
    const float top = static_cast<float>(y) + 0.5F - reach;
    const float bottom = top + 2 * reach;
    float left = kInfinity;
    float right = -kInfinity;
    for (int edge = 0; edge < 3; ++edge) {
      Vec2 a = uv[edge];
      Vec2 b = uv[NextCorner(edge)];
      if (a.y > b.y) std::swap(a, b);
      if (b.y < top || a.y > bottom) continue;
      const auto x_at = [&](float row) { return a.x + (b.x - a.x) * ((row - a.y) / (b.y - a.y)); };
      const float first = a.y < top ? x_at(top) : a.x;
      const float last = b.y > bottom ? x_at(bottom) : b.x;
      left = std::min({left, first, last});
      right = std::max({right, first, last});
    }
    if (left > right) continue;
    const int begin = std::max(CeilToInt(left - reach - 0.5F), bounds.low.x);
    const int end = std::min(FloorToInt(right + reach + 0.5F), bounds.high.x);
    if (begin < end) visit(y, begin, end);
  }
}

template <typename Visit>
void ForEachFootprintTexel(const Corners<Vec2>& uv, float reach, const Rect& clip, Visit visit) {
  ForEachFootprintRow(uv, reach, clip, [&](int y, int begin, int end) {
    for (int x = begin; x < end; ++x) visit(Int2{x, y});
  });
}

}  // namespace bakefarm
