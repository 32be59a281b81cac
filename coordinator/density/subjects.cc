#include "coordinator/density/subjects.h"

#include <algorithm>

#include "common/sampling/sobol.h"
#include "coordinator/plan/measure.h"

namespace bakefarm {
namespace {

constexpr size_t kMostSampledInstances = 16;
constexpr double kMostSizeRatio = 2;

bool AreAlikeInSize(const Scene& scene, const StoredMesh& mesh, std::span<const uint32_t> instances) {
  const DVec3 extent = mesh.bounds.Size().As<double>();
  DBox sizes;
  for (const uint32_t instance : instances) {
    const Transform& t = scene.instances[instance].to_world;
    sizes.Add(DVec3{Length(t.x), Length(t.y), Length(t.z)} * extent);
  }
  return MaxComponent(sizes.high - sizes.low * kMostSizeRatio) <= 0;
}

// All meshes prefer the same regions, so that few need be built.
std::vector<uint32_t> Sample(const Regions& regions, std::vector<uint32_t> instances) {
  std::ranges::stable_sort(instances, {}, [&](uint32_t instance) {
    return std::pair(Hash(regions.RegionOf(instance), 0), Hash(instance, 1));
  });
  instances.resize(std::min(instances.size(), kMostSampledInstances));
  std::ranges::sort(instances);
  return instances;
}

}  // namespace

Subjects FindSubjects(const ImportedScene& world, const Regions& regions, const Settings& settings,
                      std::span<const uint32_t> meshes) {
  const Scene& scene = world.scene;
  const std::vector<std::vector<uint32_t>> instances_of = InstancesByMesh(world);

  Subjects subjects;
  for (const uint32_t number : meshes) {
    if (instances_of[number].empty()) continue;
    const StoredMesh& mesh = world.meshes[number];
    const Facings facings(mesh.mesh.Load());
    std::vector<uint32_t> instances;
    std::vector<std::pair<double, uint32_t>> by_area;
    double area_m2 = 0;
    for (const uint32_t i : instances_of[number]) {
      const Instance& instance = scene.instances[i];
      const double area = facings.AreaUnder(instance.to_world);
      if (!instance.traits.TakesMeshScales()) {
        subjects.uniform_m2 += area * Square(instance.traits.texel_scale);
      } else if (area > 0) {
        instances.push_back(i);
        by_area.emplace_back(area, i);
        area_m2 += area;
      }
    }
    const bool kept = settings.lightmap_uvs() == v1::UVS_KEEP && mesh.has_authored_uvs;
    if (instances.empty() || kept || !AreAlikeInSize(scene, mesh, instances)) {
      subjects.uniform_m2 += area_m2;
      continue;
    }
    std::ranges::sort(by_area);
    const auto [model_area_m2, model] = by_area[by_area.size() / 2];
    Subject& subject = subjects.automatic.emplace_back(
        Subject{number, model, Sample(regions, instances), model_area_m2, area_m2 / model_area_m2});
    subject.unseen = 1 - static_cast<float>(subject.sampled.size()) / static_cast<float>(instances.size());
    // One pair of strips in each cell misses too much.
    if (instances.size() == 1) subject.sampled.push_back(model);
  }
  return subjects;
}

}  // namespace bakefarm
