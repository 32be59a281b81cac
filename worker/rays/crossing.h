#pragma once

// Where a ray crosses a triangle, and which of its crossings count.

#include "worker/rays/ray.h"

namespace bakefarm {

// A ray with its axes renamed so that it runs mostly along z. T is a float, or several side by side.
template <typename T>
struct ShearedRay {
  Vector3<T> origin, direction;
  Vector2<T> shear;
};

// Which axis of the world each of a ShearedRay's is.
HOST_DEVICE inline Int3 AxesOf(Vec3 direction) {
  const Vec3 size = Abs(direction);
  const int x_or_y = static_cast<int>(size.y > size.x);
  const int z = x_or_y + (2 - x_or_y) * static_cast<int>(size.z > std::max(size.x, size.y));
  const int x = static_cast<int>(z == 0);
  return {x, 3 - z - x, z};
}

HOST_DEVICE inline Vec3 Renamed(const Vec3& v, Int3 axes) { return {v[axes.x], v[axes.y], v[axes.z]}; }

HOST_DEVICE inline ShearedRay<float> Sheared(const Vec3& origin, const Vec3& direction, Int3 axes) {
  const Vec3 along = Renamed(direction, axes);
  return {Renamed(origin, axes), along, Vec2{along.x, along.y} * (1 / along.z)};
}

// One over each component, and never infinite.
HOST_DEVICE inline Vec3 Reciprocal(Vec3 direction) {
  const auto of = [](float d) { return 1 / std::copysign(std::max(std::abs(d), 1e-18F), d); };
  return {of(direction.x), of(direction.y), of(direction.z)};
}

template <typename T>
struct Crossing {
  Vector3<T> sides;  // The corners' weights, to some scale. The ray is inside unless their signs differ.
  T distance;        // Not finite if the ray runs along the face, or the face has no area.
  T approach;        // Positive from behind.
};

// Neighbouring triangles get exactly opposite values for their shared edge, so no ray passes between them
// (Woop and others, 2013). The distance comes from the plane, which stays precise on slivers.
template <typename T>
[[gnu::always_inline]] HOST_DEVICE inline Crossing<T> CrossingOf(const ShearedRay<T>& ray,
                                                                 const Corners<Vector3<T>>& corners,
                                                                 const Vector3<T>& normal) {
  Corners<T> x;
  Corners<T> y;
  for (int c = 0; c < 3; ++c) {
    const T depth = corners[c].z - ray.origin.z;
    x[c] = corners[c].x - ray.origin.x - ray.shear.x * depth;
    y[c] = corners[c].y - ray.origin.y - ray.shear.y * depth;
  }
  const T approach = normal.x * ray.direction.x + normal.y * ray.direction.y + normal.z * ray.direction.z;
  const T height = normal.x * (corners[0].x - ray.origin.x) + normal.y * (corners[0].y - ray.origin.y) +
                   normal.z * (corners[0].z - ray.origin.z);
  return {{x[1] * y[2] - y[1] * x[2], x[2] * y[0] - y[2] * x[0], x[0] * y[1] - y[0] * x[1]},
          height / approach,
          approach};
}

// Is added to the number of a triangle that stops every ray.
inline constexpr uint32_t kPlainFace = 1U << 31U;

HOST_DEVICE inline Site SiteOf(uint32_t marked_triangle, Vec3 sides) {
  return {marked_triangle & ~kPlainFace, Vec2{sides.y, sides.z} * (1 / (sides.x + sides.y + sides.z))};
}

// The two kinds of query. Take() gets each crossing within reach, in any order, and returns how far the ray
// still matters.

class NearestHit {
 public:
  using Result = Hit;
  static constexpr bool kOrdered = true;

  constexpr explicit NearestHit(Accept accept = Accept::kAll) : accept_(accept) {}

  // It looks a little past a back, and so finds its twin at no cost.
  HOST_DEVICE float Take(const World& world, const Ray& ray, uint32_t marked_triangle,
                         const Crossing<float>& at) {
    const Site site = SiteOf(marked_triangle, at.sides);
    const bool back = at.approach > 0;
    const bool sure = marked_triangle >= kPlainFace && accept_ != Accept::kFronts;
    if (!sure && !Stops(world, site, back, accept_, ray.viewer)) return kInfinity;
    const auto side = static_cast<size_t>(back);
    if (at.distance < distances_[side]) {
      distances_[side] = at.distance;
      triangles_[side] = site.triangle;
      weights_[side] = site.weights;
    }
    return at.distance + static_cast<float>(back) * ray.Tolerance(at.distance);
  }

  HOST_DEVICE void Report(const World& world, const Ray& ray, Hit& nearest) const {
    const auto [front, back] = distances_;
    auto side = static_cast<size_t>(back < front);
    bool twinless = accept_ == Accept::kAll;
    if (std::abs(front - back) - ray.Tolerance(std::min(front, back)) <= 0 && twinless &&
        AreTwins(world, triangles_[0], triangles_[1])) {
      twinless = false;
      if (!world.MaterialOf(triangles_[1]).double_sided) side = 0;
    }
    nearest.site.triangle = triangles_[side];
    nearest.site.weights = weights_[side];
    nearest.distance = distances_[side];
    nearest.back = side != 0;
    nearest.twinless = twinless;
  }

 private:
  // Of the nearest front and back. They are kept apart, as a copy of a whole that was written in parts
  // stalls.
  std::array<float, 2> distances_{kInfinity, kInfinity};
  std::array<uint32_t, 2> triangles_{kNone, kNone};
  std::array<Vec2, 2> weights_;
  Accept accept_;
};

class DarkestShadow {
 public:
  using Result = Shadow;
  static constexpr bool kOrdered = false;

  HOST_DEVICE float Take(const World& world, const Ray& ray, uint32_t marked_triangle,
                         const Crossing<float>& at) {
    const Shadow shadow = marked_triangle >= kPlainFace
                              ? Shadow::kBlocked
                              : ShadowOf(world, SiteOf(marked_triangle, at.sides), ray.viewer);
    if (shadow > darkest_) darkest_ = shadow;
    return darkest_ == Shadow::kBlocked ? -kInfinity : kInfinity;
  }

  HOST_DEVICE void Report(const World& /*world*/, const Ray& /*ray*/, Shadow& shadow) const {
    shadow = darkest_;
  }

 private:
  Shadow darkest_ = Shadow::kClear;
};

}  // namespace bakefarm
