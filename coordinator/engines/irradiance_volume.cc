#include "coordinator/engines/irradiance_volume.h"

#include <optional>

#include "common/probes/probe_lookup.h"
#include "common/texture/containers.h"
#include "common/texture/shared_scale.h"
#include "coordinator/output/manifest.h"

namespace bakefarm::engines {
namespace {

constexpr double kMostVoxels = 262'144;
constexpr double kLongestSide = 2048.0 / 3;  // Of a 3D texture that every graphics card takes.
constexpr int kCubeSides = 6;

using LightCube = std::array<Rgb, kCubeSides>;  // Along +X, -X, +Y, -Y, +Z and -Z.

Int3 SideDirection(int side) {
  Int3 direction;
  direction[side / 2] = side % 2 == 0 ? 1 : -1;
  return direction;
}

Int3 ResolutionFor(DVec3 size, double spacing) {
  while (true) {
    const DVec3 counts{std::ceil(size.x / spacing), std::ceil(size.y / spacing), std::ceil(size.z / spacing)};
    if (counts.x * counts.y * counts.z <= kMostVoxels && MaxComponent(counts) <= kLongestSide) {
      return counts.As<int>();
    }
    spacing *= 1.05;
  }
}

class CubeGrid {
 public:
  CubeGrid(const ProbeVolume& probes, const DBox& bounds, Int3 resolution) : resolution_(resolution) {
    ForEachVoxel([&](Int3 voxel) {
      const ProbeBlend blend(probes, bounds.low + bounds.Size() * (voxel.As<double>() + DVec3::All(0.5)) /
                                                      resolution.As<double>());
      std::optional<LightCube>& cube = cubes_.emplace_back();
      if (std::ranges::max(blend.weights) <= 0) return;
      LightCube light;
      for (int side = 0; side < kCubeSides; ++side) {
        light[side] =
            blend.Mean([&](const Probe& probe) { return probe.LightAt(SideDirection(side).As<float>()); });
      }
      cube = light;
    });
  }

  template <typename Visit>
  void ForEachVoxel(Visit visit) const {
    for (int z = 0; z < resolution_.z; ++z) {
      Rect{{}, {resolution_.x, resolution_.y}}.ForEach([&](Int2 p) { visit(Int3{p.x, p.y, z}); });
    }
  }

  // The engine's filter reaches into solids, so a voxel there takes the darkest light beside it.
  Rgb LightAt(Int3 voxel, int side) const {
    if (const std::optional<LightCube>& own = At(voxel)) return (*own)[side];
    std::optional<Rgb> darkest;
    for (int step = 0; step < kCubeSides; ++step) {
      const std::optional<LightCube>& other =
          At(Min(Max(voxel + SideDirection(step), {}), resolution_ - Int3::All(1)));
      if (other) darkest = Min(darkest.value_or((*other)[side]), (*other)[side]);
    }
    return darkest.value_or(Rgb{});
  }

 private:
  const std::optional<LightCube>& At(Int3 voxel) const {
    return cubes_[(voxel.z * resolution_.y + voxel.y) * resolution_.x + voxel.x];
  }

  Int3 resolution_;
  std::vector<std::optional<LightCube>> cubes_;
};

}  // namespace

IrradianceVolume::IrradianceVolume(const ProbeVolume& probes) {
  const ProbeGrid& grid = probes.grid;
  const double spacing = std::max(1e-3, static_cast<double>(grid.spacing_m));
  const DVec3 half = Max(grid.bounds.Size().As<double>(), DVec3::All(spacing)) / 2;
  const DVec3 center = grid.origin + grid.bounds.Center().As<double>();
  if (!IsFinite(center + half)) throw InputError("a file of probes has no finite bounds");
  bounds = {center - half, center + half};
  const Int3 resolution = ResolutionFor(bounds.Size(), spacing);
  const CubeGrid cubes(probes, bounds, resolution);

  // Thirds in depth are X, Y and Z. In each, the negative sides follow the positive ones in height.
  std::vector<Rgb> texels(size_t{kCubeSides} * resolution.x * resolution.y * resolution.z);
  float brightest = 1e-30F;
  for (int side = 0; side < kCubeSides; ++side) {
    cubes.ForEachVoxel([&](Int3 voxel) {
      const Int3 at = voxel + resolution * Int3{0, side % 2, side / 2};
      const Rgb light = texels[(at.z * 2 * resolution.y + at.y) * resolution.x + at.x] =
          cubes.LightAt(voxel, side);
      brightest = std::max(brightest, MaxComponent(light));
    });
  }
  intensity = IntensityFor(brightest);
  for (Rgb& texel : texels) texel = texel / intensity;
  ktx2 = WriteKtx2(TexelFormat::kRgb9e5, {resolution.x, 2 * resolution.y}, 3 * resolution.z,
                   std::array{PackRgb9e5(texels)});
}

}  // namespace bakefarm::engines
