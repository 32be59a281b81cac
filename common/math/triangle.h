#pragma once

#include <array>

#include "common/math/box.h"
#include "common/math/vec.h"

namespace bakefarm {

// One value for each corner. Edge i runs from corner i to corner NextCorner(i).
template <typename T>
using Corners = std::array<T, 3>;

constexpr int NextCorner(int corner) { return corner == 2 ? 0 : corner + 1; }

// `weights` are those of corners 1 and 2.
template <typename T>
HOST_DEVICE T Interpolate(const Corners<T>& c, Vec2 weights) {
  return c[0] + (c[1] - c[0]) * weights.x + (c[2] - c[0]) * weights.y;
}

// Points to the front, and is as long as twice the area.
template <typename T>
HOST_DEVICE Vector3<T> AreaNormal(const Corners<Vector3<T>>& c) {
  return Cross(c[1] - c[0], c[2] - c[0]);
}

// In double precision, which slivers and specks need. Zero if there is no area.
inline Vec3 UnitNormal(const Corners<Vec3>& c) {
  return Normalize(Cross((c[1] - c[0]).As<double>(), (c[2] - c[0]).As<double>())).As<float>();
}

template <typename T>
T Area(const Corners<Vector3<T>>& c) {
  return Length(AreaNormal(c)) / 2;
}

HOST_DEVICE inline float SignedArea(const Corners<Vec2>& c) { return Cross(c[1] - c[0], c[2] - c[0]) / 2; }

template <typename T>
Bounds<T> BoundsOf(const Corners<Vector3<T>>& c) {
  return {Min(c[0], Min(c[1], c[2])), Max(c[0], Max(c[1], c[2]))};
}

inline float LongestEdge(const Corners<Vec3>& c) {
  return std::max({Length(c[1] - c[0]), Length(c[2] - c[1]), Length(c[0] - c[2])});
}

// How far rounding can move a point computed on the triangle: about a dozen units in the last place.
HOST_DEVICE inline float RoundingError(const Corners<Vec3>& c) {
  return 1.5e-6F * MaxComponent(Max(Abs(c[0]), Max(Abs(c[1]), Abs(c[2]))));
}

// The weights of corners 1 and 2 at `p`, which may lie outside. The triangle must have an area.
HOST_DEVICE inline Vec2 WeightsAt(const Corners<Vec2>& c, Vec2 p) {
  return Vec2{Cross(p - c[0], c[2] - c[0]), Cross(c[1] - c[0], p - c[0])} * (0.5F / SignedArea(c));
}

inline bool WeightsInside(Vec2 weights) {
  return weights.x >= 0 && weights.y >= 0 && weights.x + weights.y <= 1;
}

// The weights of the point a fraction `t` along an edge.
inline Vec2 WeightsOnEdge(int edge, float t) {
  constexpr Corners<Vec2> kCorners = {{{0, 0}, {1, 0}, {0, 1}}};
  return Lerp(kCorners[edge], kCorners[NextCorner(edge)], t);
}

struct NearestPoint {
  Vec2 weights;
  float distance_squared = kInfinity;
};

inline NearestPoint NearestOnOutline(const Corners<Vec2>& c, Vec2 p) {
  std::array<float, 3> alongs{};
  std::array<float, 3> distances{};
  for (int edge = 0; edge < 3; ++edge) {
    const Vec2 along = c[NextCorner(edge)] - c[edge];
    alongs[edge] =
        std::min(std::max(Dot(p - c[edge], along) / std::max(Dot(along, along), 1e-30F), 0.0F), 1.0F);
    const Vec2 gap = p - c[edge] - along * alongs[edge];
    distances[edge] = Dot(gap, gap);
  }
  const int first = static_cast<int>(distances[1] < distances[0]);
  const int edge = first + (2 - first) * static_cast<int>(distances[2] < distances[first]);
  return {WeightsOnEdge(edge, alongs[edge]), distances[edge]};
}

inline NearestPoint NearestOnTriangle(const Corners<Vec2>& c, Vec2 p) {
  if (SignedArea(c) != 0) {
    const Vec2 weights = WeightsAt(c, p);
    if (WeightsInside(weights)) return {weights, 0};
  }
  return NearestOnOutline(c, p);
}

}  // namespace bakefarm
