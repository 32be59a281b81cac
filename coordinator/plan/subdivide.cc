#include "coordinator/plan/subdivide.h"

#include <algorithm>
#include <map>

namespace bakefarm {
namespace {

// `stretch` is the most that any instance lengthens each of the mesh's axes.
void Split(Mesh& mesh, MeshSource& source, DVec3 stretch, double longest_m) {
  std::map<std::array<uint32_t, 2>, uint32_t> midpoints;
  const auto midpoint = [&](uint32_t a, uint32_t b) {
    const auto [found, added] =
        midpoints.try_emplace({std::min(a, b), std::max(a, b)}, mesh.positions.size());
    if (added) {
      const auto extend = [&](auto& values) {
        if (!values.empty()) values.push_back((values[a] + values[b]) * 0.5F);
      };
      std::apply([&](auto&... arrays) { (extend(arrays), ...); }, Mesh::VertexArrays(mesh));
      source.midpoints.push_back(found->first);
    }
    return found->second;
  };

  for (size_t t = 0; t < mesh.triangles.size();) {
    const Corners<Vec3> p = mesh.At(mesh.positions, t);
    const auto length = [&](int edge) {
      return Length((p[NextCorner(edge)] - p[edge]).As<double>() * stretch);
    };
    const DVec3 lengths{length(0), length(1), length(2)};
    const int edge = LargestAxis(lengths);
    const Vec3 middle = (p[edge] + p[NextCorner(edge)]) * 0.5F;
    if (lengths[edge] <= longest_m || middle == p[edge] || middle == p[NextCorner(edge)]) {
      ++t;
      continue;
    }
    Corners<uint32_t> second = mesh.triangles[t];
    second[edge] = mesh.triangles[t][NextCorner(edge)] = midpoint(second[edge], second[NextCorner(edge)]);
    mesh.triangles.push_back(second);
    mesh.materials.push_back(mesh.materials[t]);
    source.primitive_of_triangle.push_back(source.primitive_of_triangle[t]);
  }
}

}  // namespace

void SplitLongEdges(ImportedScene& imported, double longest_m) {
  Scene& scene = imported.scene;
  std::vector<DVec3> stretch(scene.meshes.size());
  for (const Instance& instance : scene.instances) {
    const Transform& t = instance.to_world;
    stretch[instance.mesh] = Max(stretch[instance.mesh],
                                 DVec3{Length(t.x), Length(t.y), Length(t.z)} * instance.traits.texel_scale);
  }
  for (size_t m = 0; m < scene.meshes.size(); ++m) {
    Split(scene.meshes[m], imported.meshes[m], stretch[m], longest_m);
  }
}

}  // namespace bakefarm
