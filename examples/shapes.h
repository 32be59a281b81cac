#pragma once

#include <vector>

#include "common/math/color.h"
#include "common/math/triangle.h"

namespace bakefarm::examples {

// Unindexed triangles. Each other array is empty or as long as `positions`.
struct Geometry {
  std::vector<Corners<Vec3>> positions, normals;
  std::vector<Corners<Vec2>> uvs, lightmap_uvs;
  std::vector<Corners<Vec3>> colors;

  // Both must have the same arrays.
  Geometry& operator+=(const Geometry& other);
  friend Geometry operator+(Geometry a, const Geometry& b) { return a += b; }
};

// Faces u x v, with UVs from 0 to 1.
Geometry Quad(Vec3 origin, Vec3 u, Vec3 v);
// A square about the origin that faces up.
Geometry Floor(float half_side, float height = 0);
Geometry Cuboid(Vec3 low, Vec3 high);
Geometry Flipped(Geometry geometry);
// Turns a profile of (radius, height) about the Y axis. The normals are smooth round the axis, and
// with `smooth_profile` along it too.
Geometry Lathe(const std::vector<Vec2>& profile, int sides, bool smooth_profile = false);
Geometry Sphere(float radius, int sides);

}  // namespace bakefarm::examples
