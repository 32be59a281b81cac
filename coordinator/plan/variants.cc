#include "coordinator/plan/variants.h"

#include <algorithm>
#include <map>

namespace bakefarm {
namespace {

constexpr double kLeastTolerance = 1.06;
constexpr size_t kMostVariants = 16;  // Beyond this, densities give way, so that instances keep sharing.
constexpr size_t kProbeTriangles = 16;

// Scales are compared on the mesh's own edges, so that a flat mesh does not care how thick it is made.
std::vector<DVec3> ProbeEdges(const Mesh& mesh) {
  std::vector<DVec3> edges;
  for (size_t t = 0; t < mesh.triangles.size(); t += 1 + mesh.triangles.size() / kProbeTriangles) {
    const Corners<Vec3> p = mesh.At(mesh.positions, t);
    for (int c = 0; c < 3; ++c) edges.push_back((p[NextCorner(c)] - p[c]).As<double>());
  }
  const DVec3 size = BoundsOf(mesh).Size().As<double>();
  edges.insert(edges.end(), {{size.x, 0, 0}, {0, size.y, 0}, {0, 0, size.z}});
  return edges;
}

double LengthIn(const Instance& instance, DVec3 edge) {
  return Length(instance.to_world.Direction(edge)) * instance.traits.texel_scale;
}

// Stops as soon as there are too many.
std::vector<Variant> Group(const Scene& scene, const std::vector<uint32_t>& instances,
                           const std::vector<DVec3>& edges, bool has_scales, double tolerance) {
  std::vector<Variant> variants;
  for (const uint32_t instance : instances) {
    const auto alike = std::ranges::find_if(variants, [&](const Variant& variant) {
      const auto takes_scales = [&](uint32_t i) { return scene.instances[i].traits.TakesMeshScales(); };
      if (has_scales && takes_scales(instance) != takes_scales(variant.instances[0])) return false;
      return std::ranges::all_of(edges, [&](DVec3 edge) {
        const double a = LengthIn(scene.instances[instance], edge) + 1e-9;
        const double b = LengthIn(scene.instances[variant.instances[0]], edge) + 1e-9;
        return a <= b * tolerance && b <= a * tolerance;
      });
    });
    (alike == variants.end() ? variants.emplace_back() : *alike).instances.push_back(instance);
    if (variants.size() > kMostVariants) break;
  }
  return variants;
}

}  // namespace

std::vector<Variant> GroupByScale(const ImportedScene& imported, std::span<const uint32_t> instances) {
  const Scene& scene = imported.scene;
  std::map<uint32_t, std::vector<uint32_t>> by_mesh;
  for (const uint32_t i : instances) {
    if (scene.instances[i].traits.IsLightmapped()) by_mesh[scene.instances[i].mesh].push_back(i);
  }
  std::vector<Variant> all;
  for (const auto& [mesh, own] : by_mesh) {
    const Mesh shared = own.size() > 1 ? imported.meshes[mesh].mesh.Load() : Mesh();
    const std::vector<DVec3> edges = own.size() > 1 ? ProbeEdges(shared) : std::vector<DVec3>();
    double tolerance = kLeastTolerance;
    std::vector<Variant> variants = Group(scene, own, edges, !shared.texel_scales.empty(), tolerance);
    while (variants.size() > kMostVariants) {
      tolerance = std::pow(tolerance, 1.5);
      variants = Group(scene, own, edges, !shared.texel_scales.empty(), tolerance);
    }
    all.insert(all.end(), variants.begin(), variants.end());
  }
  return all;
}

Mesh InTexels(const Mesh& source, const Instance& instance, double texel_size_m) {
  // Undoing a mirror keeps the faces' fronts on the side of their normals.
  const double scale =
      (instance.to_world.Mirrors() ? -1.0 : 1.0) * instance.traits.texel_scale / texel_size_m;
  const Transform to_texels{instance.to_world.x * scale, instance.to_world.y * scale,
                            instance.to_world.z * scale};
  Mesh mesh{.authored_lightmap_uvs = source.authored_lightmap_uvs, .triangles = source.triangles};
  if (instance.traits.TakesMeshScales()) mesh.texel_scales = source.texel_scales;
  for (const Vec3 p : source.positions) {
    mesh.positions.push_back(to_texels.Direction(p.As<double>()).As<float>());
  }
  for (const Vec3 n : source.normals) mesh.normals.push_back(to_texels.Normal(n));
  return mesh;
}

}  // namespace bakefarm
