#pragma once

#include <limits>

#include "common/math/vec.h"

namespace bakefarm {

// Axis-aligned bounds, empty until something is added.
template <typename T>
struct Bounds {
  using Point = Vector3<T>;

  Point low = Point::All(std::numeric_limits<T>::max());
  Point high = Point::All(std::numeric_limits<T>::lowest());

  void Add(Point p) { Add(Bounds{p, p}); }
  void Add(const Bounds& other) {
    low = Min(low, other.low);
    high = Max(high, other.high);
  }
  bool Empty() const { return low.x > high.x; }
  Point Center() const { return (low + high) * T{0.5}; }
  Point Size() const { return high - low; }
  T SurfaceArea() const {
    const Point size = Size();
    return 2 * (size.x * size.y + size.y * size.z + size.z * size.x);
  }
  Bounds Grown(T margin) const { return {low - Point::All(margin), high + Point::All(margin)}; }
  Bounds Moved(Point by) const { return {low + by, high + by}; }
  bool Overlaps(const Bounds& other) const {
    return MaxComponent(Max(low - other.high, other.low - high)) <= 0;
  }
};

using Box = Bounds<float>;
using DBox = Bounds<double>;

// Texels from `low` up to but excluding `high`.
struct Rect {
  Int2 low, high;

  friend bool operator==(const Rect&, const Rect&) = default;

  HOST_DEVICE Int2 Size() const { return high - low; }
  HOST_DEVICE bool Contains(Int2 p) const {
    return p.x >= low.x && p.y >= low.y && p.x < high.x && p.y < high.y;
  }
  Rect Grown(int margin) const { return {low - Int2{margin, margin}, high + Int2{margin, margin}}; }
  Rect Clipped(const Rect& to) const { return {Max(low, to.low), Min(high, to.high)}; }

  // Row by row.
  template <typename Visit>
  void ForEach(Visit visit) const {
    for (int y = low.y; y < high.y; ++y) {
      for (int x = low.x; x < high.x; ++x) visit(Int2{x, y});
    }
  }
};

}  // namespace bakefarm
