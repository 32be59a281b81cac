#include "coordinator/plan/density.h"

#include <algorithm>

#include "common/errors.h"
#include "common/system/process.h"
#include "coordinator/layers/plan_layers.h"

namespace bakefarm {
namespace {

// With no budget given: a level gets about two megatexels, and a larger world 25 cm texels until it has 16.
constexpr double kLeastBudget = 2e6;
constexpr double kMostBudget = 16e6;
constexpr double kWorldTexelM = 0.25;
// Finer than this shows nothing more, unless the whole scene is small.
constexpr double kFinestTexelM = 0.02;
constexpr double kTexelsAcrossSmallScene = 128;
constexpr double kExpectedFill = 0.65;

constexpr double kBytesPerTexel = 300;
constexpr double kBytesPerTriangle = 550;
constexpr double kBytesPerVoxel = 100;
constexpr double kGibibyte = 1024.0 * 1024 * 1024;

}  // namespace

double ChooseTexelSize(const SceneMeasures& measures, const Settings& settings) {
  if (settings.has_texel_size()) return settings.texel_size();
  if (measures.lightmapped_m2 == 0) return 1;
  const double budget = settings.has_max_texels()
                            ? static_cast<double>(settings.max_texels())
                            : std::clamp(measures.lightmapped_m2 / Square(kWorldTexelM) / kExpectedFill,
                                         kLeastBudget, kMostBudget);
  const double finest = std::min(kFinestTexelM, Length(measures.bounds.Size()) / kTexelsAcrossSmallScene);
  const double filling = std::sqrt(measures.lightmapped_m2 / (budget * kExpectedFill));
  return settings.has_max_texels() ? filling : std::max(filling, finest);
}

size_t RegionsThatFit(double texels_each, const Settings& settings) {
  const auto memory_bytes =
      static_cast<double>(settings.has_memory_limit() ? settings.memory_limit() : MachineMemoryBytes());
  return std::max<size_t>(
      1, static_cast<size_t>(memory_bytes / (texels_each * kBytesPerTexel + 1e6 * kBytesPerTriangle)));
}

void CheckFits(const SceneMeasures& measures, double texel_size_m, const Settings& settings) {
  const uint64_t memory_bytes = settings.has_memory_limit() ? settings.memory_limit() : MachineMemoryBytes();
  const double texels = measures.lightmapped_m2 / Square(texel_size_m) / kExpectedFill;
  const double voxels =
      settings.rays() == v1::RAYS_OCTREE ? measures.area_m2 / Square(settings.voxel_size()) : 0;
  const auto triangles = static_cast<double>(measures.triangles);
  const double texel_bytes = kBytesPerTexel + LayerBytesPerTexel(PlanLayers(settings, measures.light_names));
  const double need = texels * texel_bytes + voxels * kBytesPerVoxel + triangles * kBytesPerTriangle;
  if (need <= static_cast<double>(memory_bytes)) return;

  std::string cause = fmt::format("{:.3g} million triangles. Bake the scene in parts", triangles / 1e6);
  if (texels * texel_bytes > need / 3) {
    cause = fmt::format("{:.0f} million texels of {:.3g} m. Raise --texel-size, or lower --max-texels",
                        texels / 1e6, texel_size_m);
  } else if (voxels * kBytesPerVoxel > need / 3) {
    cause = fmt::format("{:.0f} million voxels. Raise --voxel-size", voxels / 1e6);
  }
  throw InputError("the bake needs about {:.1f} GiB of memory and may use {:.1f}, because of its {}",
                   need / kGibibyte, static_cast<double>(memory_bytes) / kGibibyte, cause);
}

}  // namespace bakefarm
