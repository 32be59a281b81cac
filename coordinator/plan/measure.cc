#include "coordinator/plan/measure.h"

#include <absl/container/flat_hash_map.h>

#include "common/math/disjoint_sets.h"

namespace bakefarm {
namespace {

struct ChartGuess {
  uint64_t count = 0;
  double border = 0;
};

// Takes neighbours that face the same side of a cube for one chart.
ChartGuess GuessCharts(const Mesh& mesh) {
  const std::vector<uint32_t> welded = WeldEqual(mesh.positions);
  absl::flat_hash_map<std::array<uint32_t, 3>, uint32_t> open_edges;
  DisjointSets charts(mesh.triangles.size());
  ChartGuess guess;
  for (uint32_t t = 0; t < mesh.triangles.size(); ++t) {
    const Corners<Vec3> p = mesh.At(mesh.positions, t);
    const Vec3 normal = AreaNormal(p);
    const int axis = LargestAxis(Abs(normal));
    if (normal[axis] == 0) continue;
    const uint32_t side = 2 * axis + (normal[axis] > 0 ? 1 : 0);
    const Corners<uint32_t> corners = mesh.At(welded, t);
    ++guess.count;
    for (int c = 0; c < 3; ++c) {
      const auto [a, b] = std::minmax(corners[c], corners[NextCorner(c)]);
      const auto [edge, is_new] = open_edges.try_emplace({a, b, side}, t);
      guess.border += (is_new ? 1 : -1) * Length((p[NextCorner(c)] - p[c]).As<double>());
      if (is_new) continue;
      if (charts.Find(edge->second) != charts.Find(t)) --guess.count;
      charts.Join(edge->second, t);
      open_edges.erase(edge);
    }
  }
  return guess;
}

}  // namespace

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
  SceneMeasures measures{.tiles = std::vector<TileMeasures>(imported.scene.tiles.size())};
  const std::vector<std::vector<uint32_t>> by_mesh = InstancesByMesh(imported);
  for (size_t m = 0; m < by_mesh.size(); ++m) {
    const StoredMesh& stored = imported.meshes[m];
    const Mesh mesh = stored.mesh.Load();
    const Facings facings(mesh);
    const ChartGuess charts = GuessCharts(mesh);
    const double own_area = facings.AreaUnder({});
    for (const uint32_t index : by_mesh[m]) {
      const Instance& instance = imported.scene.instances[index];
      const double area_m2 = facings.AreaUnder(instance.to_world);
      const double lightmapped_m2 = area_m2 * Square(instance.traits.texel_scale);
      measures.triangles += stored.triangles;
      measures.area_m2 += area_m2;
      measures.lightmapped_m2 += lightmapped_m2;
      measures.bounds.Add(instance.to_world.Around(stored.bounds));

      TileMeasures& tile = measures.tiles[instance.tile];
      tile.triangles += stored.triangles;
      if (lightmapped_m2 == 0) continue;
      tile.lightmapped_m2 += lightmapped_m2;
      tile.border_m += charts.border * std::sqrt(lightmapped_m2 / own_area);
      tile.charts += charts.count;
    }
  }
  return measures;
}

}  // namespace bakefarm
