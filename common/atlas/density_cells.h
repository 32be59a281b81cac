#pragma once

// What automatic density measures: for cells of each chart, the error that each size of texel would leave.
// Lengths are in units of the texel that a uniform bake would have.

#include <array>
#include <cmath>
#include <cstdint>
#include <functional>

#include "common/math/triangle.h"

namespace bakefarm {

struct ChartRect {
  Vec2 low{kInfinity, kInfinity};
  Vec2 high{-kInfinity, -kInfinity};

  static ChartRect Around(const Corners<Vec2>& c) {
    return {Min(c[0], Min(c[1], c[2])), Max(c[0], Max(c[1], c[2]))};
  }
  void Add(const ChartRect& other) { *this = {Min(low, other.low), Max(high, other.high)}; }
  Vec2 Size() const { return high - low; }
  float LongSide() const { return std::max(Size().x, Size().y); }
  bool Touches(const ChartRect& other) const {
    return low.x <= other.high.x && low.y <= other.high.y && other.low.x <= high.x && other.low.y <= high.y;
  }
};

// The part of a triangle that is inside a rectangle.
struct Overlap {
  float area = 0;
  Vec2 middle;
};
Overlap OverlapOf(const Corners<Vec2>& triangle, const ChartRect& rect);

struct DensityCell {
  uint32_t chart = 0;
  ChartRect rect;
  Vec2 chart_size;
  float step = 0;  // Between the points that measure it.
};

// A value for each size of texel, from the finest up, each twice the last.
inline constexpr int kTexelOctaves = 20;
using ErrorCurve = std::array<float, kTexelOctaves>;
inline constexpr int kOctaveOfUnit = 8;
inline float TexelOfOctave(float octave) { return std::exp2(octave - kOctaveOfUnit); }

// What the spacing of texels along each of a chart's axes adds to the error.
struct AxisErrors {
  std::array<ErrorCurve, 2> along{};

  // Sets each value to `combine` of it and its match in `other`.
  template <typename Combine>
  void Merge(const AxisErrors& other, Combine combine) {
    for (size_t axis = 0; axis < along.size(); ++axis) {
      std::ranges::transform(along[axis], other.along[axis], along[axis].begin(), combine);
    }
  }
};

struct CellLight {
  float area = 0;
  float open_area = 0;   // Not inside a solid.
  float brightness = 0;  // Of the open part.
  float paths = 0;       // How many that rests on.
  AxisErrors errors;     // Mean and relative.

  CellLight& operator+=(const CellLight& other) {
    area += other.area;
    open_area += other.open_area;
    brightness += other.brightness;
    paths += other.paths;
    errors.Merge(other.errors, std::plus());
    return *this;
  }
};

}  // namespace bakefarm
