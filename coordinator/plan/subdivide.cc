#include "coordinator/plan/subdivide.h"

#include <algorithm>

#include "coordinator/plan/edge_splitter.h"

namespace bakefarm {
namespace {

// `stretch` is the most that any instance lengthens each of the mesh's axes.
void Split(Mesh& mesh, MeshSource& source, DVec3 stretch, double longest_m) {
  EdgeSplitter splitter(mesh, source);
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
    splitter.Halve(t, edge);
  }
}

}  // namespace

void SplitLongEdges(ImportedScene& imported, std::span<const uint32_t> meshes, double longest_m) {
  std::vector<DVec3> stretch(imported.meshes.size());
  for (const Instance& instance : imported.scene.instances) {
    const Transform& t = instance.to_world;
    stretch[instance.mesh] = Max(stretch[instance.mesh],
                                 DVec3{Length(t.x), Length(t.y), Length(t.z)} * instance.traits.texel_scale);
  }
  for (const uint32_t m : meshes) {
    StoredMesh& stored = imported.meshes[m];
    if (Length(stored.bounds.Size().As<double>() * stretch[m]) <= longest_m) continue;
    Mesh mesh = stored.mesh.Load();
    MeshSource source = stored.source.Load();
    Split(mesh, source, stretch[m], longest_m);
    if (mesh.triangles.size() > stored.triangles) stored = {mesh, source};
  }
}

}  // namespace bakefarm
