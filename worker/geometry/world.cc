#include "worker/geometry/world.h"

#include <algorithm>

#include "worker/geometry/holes.h"

namespace bakefarm {

World::World(const Scene& scene)
    : grid(scene.grid), materials(scene.materials), images(scene.images), profiles(scene.profiles) {
  const bool any_second_uvs =
      std::ranges::any_of(scene.meshes, [](const Mesh& m) { return !m.uvs[1].empty(); });
  const bool any_colors = std::ranges::any_of(scene.meshes, [](const Mesh& m) { return !m.colors.empty(); });
  size_t total = 0;
  for (const Instance& instance : scene.instances) total += scene.meshes[instance.mesh].triangles.size();
  positions.reserve(total + 1);
  face_normals.reserve(total);
  normals.reserve(total);
  looks.reserve(total);
  for (const Int3 cell : scene.tiles) tiles.push_back({.cell = cell, .begin = kNone});

  std::vector<Vec3> placed;
  std::vector<Vec3> turned;
  for (const Instance& source : scene.instances) {
    const Mesh& mesh = scene.meshes[source.mesh];
    WorldTile& tile = tiles[source.tile];
    const uint32_t begin = TriangleCount();
    const WorldInstance instance{begin, begin + static_cast<uint32_t>(mesh.triangles.size()), source.tile,
                                 source.to_world.Mirrors()};
    instances.push_back(instance);
    tile.begin = std::min(tile.begin, begin);
    tile.end = instance.end;
    if (source.traits != Traits{}) {
      traits_of_triangle.resize(begin, 0);
      traits_of_triangle.resize(instance.end, traits.size());
      traits.push_back(source.traits);
    }
    if (source.traits.TakesMeshScales() && !mesh.texel_scales.empty()) {
      texel_scales.resize(begin, 1);
      for (const TexelScale scale : mesh.texel_scales) texel_scales.push_back(scale.mean);
    }

    const Frame frame(*this, tile.cell);
    placed.clear();
    turned.clear();
    for (const Vec3 p : mesh.positions) {
      placed.push_back(frame.FromWorld(source.to_world.Point(p.As<double>())));
    }
    for (const Vec3 n : mesh.normals) turned.push_back(source.to_world.Normal(n));

    for (size_t t = 0; t < mesh.triangles.size(); ++t) {
      positions.push_back(instance.InWorldOrder(mesh.At(placed, t)));
      tile.bounds.Add(BoundsOf(positions.back()));
      face_normals.push_back(UnitNormal(positions.back()));
      normals.push_back(ShadingNormals(face_normals.back(), instance.InWorldOrder(mesh.At(turned, t))));
      looks.push_back({instance.InWorldOrder(mesh.At(mesh.uvs[0], t)), mesh.materials[t], source.tile});
      if (any_second_uvs) second_uvs.push_back(instance.InWorldOrder(mesh.At(mesh.uvs[1], t)));
      if (any_colors) colors.push_back(instance.InWorldOrder(mesh.At(mesh.colors, t)));
    }
  }
  positions.emplace_back();  // Embree reads a little past the last vertex.
  whole_masks = FindWholeMasks(*this);
}

}  // namespace bakefarm
