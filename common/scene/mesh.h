#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "common/math/color.h"
#include "common/math/triangle.h"

namespace bakefarm {

// What automatic density chose for a triangle.
struct TexelScale {
  float mean = 1;     // Multiplies the texels along each side.
  float stretch = 1;  // A texel is this many times longer along its chart than across it.

  friend bool operator==(const TexelScale&, const TexelScale&) = default;
};

// Each vertex array is either as long as `positions` or empty.
struct Mesh {
  std::vector<Vec3> positions;
  std::vector<Vec3> normals;  // Zero where a face is flat-shaded.
  std::array<std::vector<Vec2>, 2> uvs;
  std::vector<Vec2> authored_lightmap_uvs;
  std::vector<Rgba> colors;
  std::vector<Corners<uint32_t>> triangles;
  std::vector<uint32_t> materials;       // One for each triangle.
  std::vector<TexelScale> texel_scales;  // Likewise, or empty.

  TexelScale TexelScaleOf(size_t triangle) const {
    return texel_scales.empty() ? TexelScale{} : texel_scales[triangle];
  }

  // A vertex array's values at a triangle's corners; default values if the array is empty.
  template <typename T>
  Corners<T> At(const std::vector<T>& values, size_t triangle) const {
    if (values.empty()) return {};
    const Corners<uint32_t>& vertex = triangles[triangle];
    return {values[vertex[0]], values[vertex[1]], values[vertex[2]]};
  }

  static auto VertexArrays(auto& self) {
    return std::tie(self.positions, self.normals, self.uvs[0], self.uvs[1], self.authored_lightmap_uvs,
                    self.colors);
  }
  static auto Fields(auto& self) {
    return std::tuple_cat(VertexArrays(self), std::tie(self.triangles, self.materials, self.texel_scales));
  }
};

inline Box BoundsOf(const Mesh& mesh) {
  Box bounds;
  for (const Vec3 p : mesh.positions) bounds.Add(p);
  return bounds;
}

// The normals to shade a face with. One that is missing, or points into the face, becomes the face's own.
inline Corners<Vec3> ShadingNormals(Vec3 flat, Corners<Vec3> normals) {
  for (Vec3& normal : normals) {
    if (Dot(normal, flat) <= 0.01F) normal = flat;
  }
  return normals;
}

// Gives faces the material at the same place in `to` as theirs has in `from`, or that place if `to` is empty.
void RenumberMaterials(Mesh& mesh, std::span<const uint32_t> from, std::span<const uint32_t> to);

// For each position, the index of the first one that equals it.
std::vector<uint32_t> WeldEqual(std::span<const Vec3> positions);

}  // namespace bakefarm
