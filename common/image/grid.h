#pragma once

#include <cstddef>
#include <tuple>
#include <vector>

#include "common/math/box.h"
#include "common/math/color.h"

namespace bakefarm {

// One value for each texel of a rectangle, indexed by the coordinates of the page that it is cut from.
template <typename T>
struct Grid {
  Rect rect;
  std::vector<T> cells;  // Row by row.

  Grid() = default;
  explicit Grid(const Rect& area, const T& value = {})
      : rect(area), cells(static_cast<size_t>(area.Size().x) * area.Size().y, value) {}
  explicit Grid(Int2 size, const T& value = {}) : Grid(Rect{{}, size}, value) {}

  HOST_DEVICE Int2 Size() const { return rect.Size(); }
  HOST_DEVICE Int2 Clamp(Int2 p) const { return Min(Max(p, rect.low), rect.high - Int2{1, 1}); }
  HOST_DEVICE size_t IndexOf(Int2 p) const {
    return static_cast<size_t>(p.y - rect.low.y) * Size().x + (p.x - rect.low.x);
  }
  HOST_DEVICE T& operator[](Int2 p) { return cells[IndexOf(p)]; }
  HOST_DEVICE const T& operator[](Int2 p) const { return cells[IndexOf(p)]; }

  // Copies the texels that both grids have.
  void Paste(const Grid& from) {
    rect.Clipped(from.rect).ForEach([&](Int2 p) { (*this)[p] = from[p]; });
  }
  Grid Cropped(const Rect& to) const {
    Grid part(to);
    part.Paste(*this);
    return part;
  }

  static auto Fields(auto& self) { return std::tie(self.rect, self.cells); }
};

using Image = Grid<Rgb>;

// The four texels that a bilinear read at `p` blends. Texel centres are at half-integers.
struct BilinearTaps {
  std::array<Int2, 4> texels;
  std::array<float, 4> weights{};

  explicit BilinearTaps(Vec2 p) {
    const Int2 low{FloorToInt(p.x - 0.5F), FloorToInt(p.y - 0.5F)};
    const Vec2 t = p - Vec2{0.5F, 0.5F} - low.As<float>();
    texels = {low, low + Int2{1, 0}, low + Int2{0, 1}, low + Int2{1, 1}};
    weights = {(1 - t.x) * (1 - t.y), t.x * (1 - t.y), (1 - t.x) * t.y, t.x * t.y};
  }
};

HOST_DEVICE inline Vec2 CenterOf(Int2 texel) { return texel.As<float>() + Vec2{0.5F, 0.5F}; }
HOST_DEVICE inline Int2 TexelAt(Vec2 p) { return {FloorToInt(p.x), FloorToInt(p.y)}; }

// Clamps to the edge, as an engine does.
inline Rgb ReadBilinear(const Image& image, Vec2 p) {
  const BilinearTaps taps(p);
  Rgb sum;
  for (int i = 0; i < 4; ++i) sum += image[image.Clamp(taps.texels[i])] * taps.weights[i];
  return sum;
}

}  // namespace bakefarm
