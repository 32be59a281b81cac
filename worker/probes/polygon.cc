#include "worker/probes/polygon.h"

#include <algorithm>

namespace bakefarm {

Vec3 MeanOf(std::span<const Vec3> points) {
  Vec3 sum;
  for (const Vec3 point : points) sum += point - points[0];
  return points[0] + sum / static_cast<float>(points.size());
}

Polygon Clipped(const Polygon& polygon, const Plane& plane, Polygon* crossings) {
  Polygon kept;
  for (size_t i = 0; i < polygon.size(); ++i) {
    const Vec3 from = polygon[i];
    const Vec3 to = polygon[i + 1 == polygon.size() ? 0 : i + 1];
    const float start = plane.HeightOf(from);
    const float end = plane.HeightOf(to);
    if (start >= 0) kept.push_back(from);
    if ((start >= 0) == (end >= 0)) continue;
    kept.push_back(Lerp(from, to, start / (start - end)));
    // Two faces share each edge, and run along it opposite ways.
    if (crossings != nullptr && start >= 0) crossings->push_back(kept.back());
  }
  return kept;
}

Polygon Clipped(const Corners<Vec3>& triangle, const Box& box) {
  const Box bounds = BoundsOf(triangle);
  Polygon polygon(triangle.begin(), triangle.end());
  for (int axis = 0; axis < 3; ++axis) {
    if (bounds.low[axis] < box.low[axis]) polygon = Clipped(polygon, AxisPlane(axis, box.low[axis]));
    if (bounds.high[axis] > box.high[axis]) {
      polygon = Clipped(polygon, Reversed(AxisPlane(axis, box.high[axis])));
    }
  }
  return polygon;
}

float Area(const Polygon& polygon) {
  Vec3 sum;
  for (size_t i = 2; i < polygon.size(); ++i) {
    sum += Cross(polygon[i - 1] - polygon[0], polygon[i] - polygon[0]);
  }
  return Length(sum) / 2;
}

Polyhedron::Polyhedron(const Box& box) {
  // Anticlockwise from outside.
  constexpr std::array<std::array<uint32_t, 4>, 6> kFaces = {
      {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}}};
  for (const auto& corners : kFaces) {
    Polygon& face = faces_.emplace_back();
    for (const uint32_t octant : corners) {
      face.push_back(box.low + OctantOffset(octant).As<float>() * box.Size());
    }
  }
}

Polyhedron Polyhedron::InFrontOf(const Plane& plane) const {
  Polyhedron kept;
  Polygon cap;
  for (const Polygon& face : faces_) {
    if (Polygon part = Clipped(face, plane, &cap); !part.empty()) kept.faces_.push_back(std::move(part));
  }
  if (cap.size() < 3) return kept;
  const Vec3 middle = MeanOf(cap);
  const Basis axes = Basis::About(-plane.normal);
  std::ranges::stable_sort(cap, {}, [&](Vec3 p) {
    const Vec2 offset{Dot(p - middle, axes.x), Dot(p - middle, axes.y)};
    // Rises with the angle.
    return std::copysign(1 - offset.x / (std::abs(offset.x) + std::abs(offset.y) + 1e-30F), offset.y);
  });
  kept.faces_.push_back(std::move(cap));
  return kept;
}

std::vector<Vec3> Polyhedron::InnerPoints(size_t count) const {
  constexpr float kReach = 0.85F;
  std::vector<Vec3> corners;
  for (const Polygon& face : faces_) corners.insert(corners.end(), face.begin(), face.end());
  std::vector<Vec3> points = {MeanOf(corners)};
  std::vector<float> gaps(corners.size(), kInfinity);
  for (Vec3 last = points[0]; points.size() <= count;) {
    for (size_t i = 0; i < corners.size(); ++i) {
      gaps[i] = std::min(gaps[i], Dot(corners[i] - last, corners[i] - last));
    }
    const auto farthest = std::ranges::max_element(gaps);
    if (*farthest < Square(0.25F) * Dot(last - points[0], last - points[0])) break;
    last = corners[farthest - gaps.begin()];
    points.push_back(Lerp(points[0], last, kReach));
  }
  return points;
}

}  // namespace bakefarm
