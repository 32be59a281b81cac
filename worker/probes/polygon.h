#pragma once

#include <absl/container/inlined_vector.h>

#include <span>
#include <vector>

#include "common/probes/probe_volume.h"
#include "worker/geometry/world.h"

namespace bakefarm {

using Polygon = absl::InlinedVector<Vec3, 8>;  // Convex. With no corners it is empty.

inline Plane Reversed(const Plane& plane) { return {-plane.normal, -plane.offset}; }
inline Plane AxisPlane(int axis, float offset) {
  Plane plane{.offset = offset};
  plane.normal[axis] = 1;
  return plane;
}

// The part in front of a plane. Adds the points where its edges cross to `crossings`, if that is not null.
Polygon Clipped(const Polygon& polygon, const Plane& plane, Polygon* crossings = nullptr);
Polygon Clipped(const Corners<Vec3>& triangle, const Box& box);
float Area(const Polygon& polygon);
Vec3 MeanOf(std::span<const Vec3> points);

// A convex solid, by its faces.
class Polyhedron {
 public:
  explicit Polyhedron(const Box& box);

  bool Empty() const { return faces_.size() < 4; }
  Polyhedron InFrontOf(const Plane& plane) const;
  // Its middle, and then up to `count` points toward its most outlying corners.
  std::vector<Vec3> InnerPoints(size_t count) const;

 private:
  Polyhedron() = default;

  std::vector<Polygon> faces_;
};

// Whether probes are kept from seeing through a triangle.
inline bool IsWall(const World& world, uint32_t triangle) {
  return world.IsSeenFrom(triangle, kNone) && !world.MaterialOf(triangle).IsVeil() &&
         world.face_normals[triangle] != Vec3{};
}

// Calls `visit(triangle)` for each whose bounds meet a box.
template <typename Visit>
void ForEachTriangleNear(const Frame& frame, const Box& box, Visit visit) {
  const World& world = frame.GetWorld();
  for (const WorldTile& tile : world.tiles) {
    const Box local = box.Moved(-frame.OriginOf(tile.cell));
    if (!tile.bounds.Overlaps(local)) continue;
    for (uint32_t triangle = tile.begin; triangle < tile.end; ++triangle) {
      if (BoundsOf(world.positions[triangle]).Overlaps(local)) visit(triangle);
    }
  }
}

}  // namespace bakefarm
