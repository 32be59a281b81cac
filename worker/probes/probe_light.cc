#include "worker/probes/probe_light.h"

#include "worker/probes/sphere_sampler.h"
#include "worker/probes/surroundings.h"

namespace bakefarm {
namespace {

constexpr uint32_t kSettlingRays = 32;
constexpr float kBehindShare = 0.25F;
constexpr float kProbeClearance = 0.15F;  // In spacings.

template <RayTracer Rays>
class ProbeLighter {
 public:
  ProbeLighter(Rays& rays, const Lights& lights, const Mapping& mapping, const ProbeBatch& batch)
      : rays_(rays), sites_(batch.sites), sampler_(rays, lights, mapping, batch) {}

  Probe Light(Vec3 position) {
    Probe probe{position};
    const Surroundings around =
        sites_.kind == ProbeSites::Kind::kAdded ? Surroundings() : Settle(probe.position);
    if (around.IsBuried()) return {position, Probe::kBuried};
    const bool behind = around.dead_share > kBehindShare;
    // Few lookups come to the far side of a floor.
    const bool sparing = behind && sites_.kind == ProbeSites::Kind::kLattice;
    probe.SetLight(Trace(probe.position, sparing ? sites_.paths / 4 : sites_.paths));

    const bool in_two_sided_solid = around.back_share > 1 - kBehindShare && IsBlack(probe.whole[0]);
    if (behind || in_two_sided_solid) probe.flags |= Probe::kBehind;
    if (sites_.kind == ProbeSites::Kind::kAdded) probe.flags |= Probe::kAdded;
    return probe;
  }

 private:
  // The user's probes move only if they must.
  Surroundings Settle(Vec3& position) {
    const bool given = sites_.kind == ProbeSites::Kind::kGiven;
    const float clearance_m = (given ? 0.01F : kProbeClearance) * sites_.spacing_m;
    Surroundings around = LookAround(rays_, position, kSettlingRays);
    Vec3 step;
    if (around.IsBuried()) {
      if (!given || around.depth_m > sites_.spacing_m) return around;
      step = around.out * (around.depth_m + kProbeClearance * sites_.spacing_m);
    } else if (around.clearance_m < clearance_m) {
      Ray way = Ray::Between(position, position + around.away * (2 * (clearance_m - around.clearance_m)));
      way.start = std::min(way.end, 32 * way.Tolerance(1));
      step = around.away * (std::min(rays_.Intersect(way).distance, way.end) / 2);
    } else {
      return around;
    }
    position += step;
    return LookAround(rays_, position, kSettlingRays);
  }

  Radiance Trace(Vec3 position, uint32_t paths) {
    Radiance radiance;
    sampler_.ForEachPath(position, paths, nullptr, [&](Vec3 direction, float solid_angle_sr, Rgb light) {
      AddToSh(radiance.spread, direction, light * solid_angle_sr);
    });
    sampler_.ForEachBeam(position, paths,
                         [&](const Beam& beam, uint32_t) { radiance.beams.push_back(beam); });
    return radiance;
  }

  Rays& rays_;
  const ProbeSites& sites_;
  SphereSampler<Rays> sampler_;
};

}  // namespace

std::vector<Probe> LightProbes(const TracedScene& scene, const Mapping& mapping, const ProbeBatch& batch,
                               uint64_t& rays_traced) {
  return scene.WithRays(batch.tile, rays_traced, [&](auto& rays) {
    ProbeLighter lighter(rays, scene.GetLights(), mapping, batch);
    std::vector<Probe> probes;
    probes.reserve(batch.sites.positions.size());
    for (const Vec3 position : batch.sites.positions) probes.push_back(lighter.Light(position));
    return probes;
  });
}

}  // namespace bakefarm
