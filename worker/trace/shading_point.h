#pragma once

#include "worker/geometry/mapping.h"
#include "worker/geometry/world.h"

namespace bakefarm {

// A point that gathers light, in a task's frame.
struct ShadingPoint {
  Vec3 position;   // Just clear of the surface.
  Vec3 normal;     // Interpolated.
  Vec3 geometric;  // The face's own normal.
  Vec3 bulge;      // From here to the smooth surface that the vertex normals imply.
  float clearance = 0;
  uint32_t triangle = kNone;
};

HOST_DEVICE inline ShadingPoint ShadingPointAt(const Frame& frame, const Site& site, bool back = false) {
  const Corners<Vec3> corners = frame.Positions(site.triangle);
  const Corners<Vec3>& normals = frame.GetWorld().normals[site.triangle];
  const float side = back ? -1 : 1;
  const Vec3 on_face = Interpolate(corners, site.weights);
  const Vec3 geometric = frame.GetWorld().face_normals[site.triangle] * side;
  const float clearance = RoundingError(corners);
  const Vec3 position = on_face + geometric * clearance;
  if (normals[0] == normals[1] && normals[0] == normals[2]) {
    return {position, normals[0] * side, geometric, {}, clearance, site.triangle};
  }
  // Lifts the point onto each corner's tangent plane, and blends the three (Hanika, 2021).
  Corners<Vec3> lifts;
  for (int c = 0; c < 3; ++c) {
    lifts[c] = normals[c] * side * std::max(0.0F, side * Dot(corners[c] - on_face, normals[c]));
  }
  return {position,  Normalize(Interpolate(normals, site.weights)) * side,
          geometric, Interpolate(lifts, site.weights),
          clearance, site.triangle};
}

// The square of a texel whose surface is flat.
struct TexelSquare {
  ShadingPoint center;
  Vec3 right, down;  // One texel along each axis of the page.

  TexelSquare() = default;
  HOST_DEVICE explicit TexelSquare(const ShadingPoint& only) : center(only) {}
  HOST_DEVICE TexelSquare(const Frame& frame, const Mapping& mapping, const Site& site)
      : center(ShadingPointAt(frame, site)) {
    const Corners<Vec2>& uv = mapping.triangles[site.triangle].uv;
    const Corners<Vec3>& p = frame.GetWorld().positions[site.triangle];
    const auto step = [&](Vec2 offset) {
      const Vec2 weights = WeightsAt(uv, uv[0] + offset);
      const Vec3 along = (p[1] - p[0]) * weights.x + (p[2] - p[0]) * weights.y;
      return along - center.geometric * Dot(along, center.geometric);  // Slivers stray from the plane.
    };
    right = step({1, 0});
    down = step({0, 1});
  }

  // `offset` is in texels from the centre.
  HOST_DEVICE ShadingPoint At(Vec2 offset) const {
    ShadingPoint point = center;
    point.position += right * offset.x + down * offset.y;
    return point;
  }
};

}  // namespace bakefarm
