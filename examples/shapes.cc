#include "examples/shapes.h"

#include <utility>

namespace bakefarm::examples {
namespace {

template <typename T>
void AddQuad(std::vector<Corners<T>>& triangles, T a, T b, T c, T d) {
  triangles.push_back({a, b, c});
  triangles.push_back({a, c, d});
}

}  // namespace

Geometry& Geometry::operator+=(const Geometry& other) {
  const auto append = [](auto& to, const auto& from) { to.insert(to.end(), from.begin(), from.end()); };
  append(positions, other.positions);
  append(normals, other.normals);
  append(uvs, other.uvs);
  append(lightmap_uvs, other.lightmap_uvs);
  append(colors, other.colors);
  return *this;
}

Geometry Quad(Vec3 origin, Vec3 u, Vec3 v) {
  Geometry quad;
  AddQuad(quad.positions, origin, origin + u, origin + u + v, origin + v);
  AddQuad<Vec2>(quad.uvs, {0, 0}, {1, 0}, {1, 1}, {0, 1});
  return quad;
}

Geometry Floor(float half_side, float height) {
  return Quad({-half_side, height, -half_side}, {0, 0, 2 * half_side}, {2 * half_side, 0, 0});
}

Geometry Cuboid(Vec3 low, Vec3 high) {
  const Vec3 x{high.x - low.x, 0, 0};
  const Vec3 y{0, high.y - low.y, 0};
  const Vec3 z{0, 0, high.z - low.z};
  Geometry cuboid = Quad(low, y, x) + Quad(low + z, x, y) + Quad(low, z, y) + Quad(low + x, y, z) +
                    Quad(low, x, z) + Quad(low + y, z, x);
  // Sums can miss the far corner by a rounding, and the faces must meet exactly.
  for (Corners<Vec3>& triangle : cuboid.positions) {
    for (Vec3& p : triangle) {
      for (int axis = 0; axis < 3; ++axis) p[axis] = p[axis] == low[axis] ? low[axis] : high[axis];
    }
  }
  return cuboid;
}

Geometry Flipped(Geometry geometry) {
  for (Corners<Vec3>& triangle : geometry.positions) std::swap(triangle[1], triangle[2]);
  for (Corners<Vec2>& triangle : geometry.uvs) std::swap(triangle[1], triangle[2]);
  return geometry;
}

Geometry Lathe(const std::vector<Vec2>& profile, int sides, bool smooth_profile) {
  const auto turn = [&](Vec2 p, int side) {
    const float angle = 2 * kPi * static_cast<float>(side % sides) / static_cast<float>(sides);
    return Vec3{p.x * std::cos(angle), p.y, -p.x * std::sin(angle)};
  };
  const auto normal = [&](size_t segment, size_t end) {
    const Vec2 along = smooth_profile ? profile[std::min(end + 1, profile.size() - 1)] -
                                            profile[std::max<size_t>(end, 1) - 1]
                                      : profile[segment + 1] - profile[segment];
    return Normalize(Vec2{along.y, -along.x});
  };
  Geometry lathe;
  for (size_t i = 0; i + 1 < profile.size(); ++i) {
    for (int side = 0; side < sides; ++side) {
      const auto band = [&](std::vector<Corners<Vec3>>& into, Vec2 lower, Vec2 upper) {
        AddQuad(into, turn(lower, side), turn(lower, side + 1), turn(upper, side + 1), turn(upper, side));
      };
      band(lathe.positions, profile[i], profile[i + 1]);
      band(lathe.normals, normal(i, i), normal(i, i + 1));
    }
  }
  return lathe;
}

Geometry Sphere(float radius, int sides) {
  std::vector<Vec2> profile;
  const int rings = sides / 2;
  for (int ring = 0; ring <= rings; ++ring) {
    const float angle = kPi * static_cast<float>(ring) / static_cast<float>(rings);
    profile.push_back(Vec2{ring == rings ? 0 : std::sin(angle), -std::cos(angle)} * radius);
  }
  return Lathe(profile, sides, true);
}

}  // namespace bakefarm::examples
