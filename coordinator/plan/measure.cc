#include "coordinator/plan/measure.h"

namespace bakefarm {

Facings::Facings(const Mesh& mesh) {
  constexpr int kSide = 7;  // Odd, so that each axis is in the middle of a bin.
  struct Bin {
    DVec3 sum;
    double area = 0;
  };
  std::array<Bin, size_t{3} * kSide * kSide> bins{};
  for (size_t t = 0; t < mesh.triangles.size(); ++t) {
    const Corners<Vec3> p = mesh.At(mesh.positions, t);
    const DVec3 normal = AreaNormal<double>({p[0].As<double>(), p[1].As<double>(), p[2].As<double>()}) / 2;
    const int axis = LargestAxis(Abs(normal));
    if (normal[axis] == 0) continue;
    const auto cell = [&](int other) {
      return std::min(static_cast<int>((normal[other] / normal[axis] + 1) / 2 * kSide), kSide - 1);
    };
    Bin& bin = bins[(axis * kSide + cell(NextCorner(axis))) * kSide + cell(NextCorner(NextCorner(axis)))];
    bin.sum += normal[axis] > 0 ? normal : -normal;
    bin.area += Length(normal);
  }
  for (const Bin& bin : bins) {
    if (bin.area > 0) areas_.push_back(Normalize(bin.sum) * bin.area);
  }
}

double Facings::AreaUnder(const Transform& to_world) const {
  const auto& [x, y, z, translation] = to_world;
  const Transform cofactors{Cross(y, z), Cross(z, x), Cross(x, y)};
  double area = 0;
  for (const DVec3 facing : areas_) area += Length(cofactors.Direction(facing));
  return area;
}

SceneMeasures Measure(const ImportedScene& imported) {
  SceneMeasures measures{.light_names = imported.scene.light_names};
  const std::vector<std::vector<uint32_t>> by_mesh = InstancesByMesh(imported);
  for (size_t m = 0; m < by_mesh.size(); ++m) {
    const StoredMesh& stored = imported.meshes[m];
    const Facings facings(stored.mesh.Load());
    for (const uint32_t index : by_mesh[m]) {
      const Instance& instance = imported.scene.instances[index];
      const double area_m2 = facings.AreaUnder(instance.to_world);
      measures.triangles += stored.triangles;
      measures.area_m2 += area_m2;
      measures.lightmapped_m2 += area_m2 * Square(instance.traits.texel_scale);
      measures.bounds.Add(instance.to_world.Around(stored.bounds));
    }
  }
  return measures;
}

}  // namespace bakefarm
