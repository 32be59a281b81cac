#include "worker/probes/transfer.h"

#include "worker/probes/sphere_sampler.h"

namespace bakefarm {
namespace {

void AddToMatrix(TransferMatrix& matrix, Vec3 direction, float solid_angle_sr, const Sh<Rgb>& from_sky) {
  if (IsBlack(from_sky[0])) return;
  for (size_t k = 0; k < kShCount; ++k) AddToSh(matrix[k], direction, from_sky[k] * solid_angle_sr);
}

}  // namespace

ProbeTransfer TraceTransfer(const TracedScene& scene, const Mapping& mapping, const ProbeBatch& batch,
                            uint32_t groups, std::span<const LayerCache* const> layer_cache,
                            uint64_t& rays_traced) {
  return scene.WithRays(batch.tile, rays_traced, [&](auto& rays) {
    SphereSampler sampler(rays, scene.GetLights(), mapping, batch);
    PathParts parts(groups, layer_cache);
    ProbeTransfer transfer;
    for (const Vec3 position : batch.sites.positions) {
      TransferMatrix& direct = transfer.direct.emplace_back();
      TransferMatrix& bounced = transfer.bounced.emplace_back();
      std::vector<Radiance> of_group(groups);
      sampler.ForEachPath(position, batch.sites.paths, &parts,
                          [&](Vec3 direction, float solid_angle_sr, Rgb) {
                            AddToMatrix(direct, direction, solid_angle_sr, parts.sky_direct);
                            AddToMatrix(bounced, direction, solid_angle_sr, parts.sky_bounced);
                            for (uint32_t i = 0; i < groups; ++i) {
                              const Rgb radiance = parts.direct[i] + parts.bounced[i];
                              if (!IsBlack(radiance)) {
                                AddToSh(of_group[i].spread, direction, radiance * solid_angle_sr);
                              }
                            }
                          });
      sampler.ForEachBeam(position, batch.sites.paths, [&](const Beam& beam, uint32_t group) {
        of_group.at(group).beams.push_back(beam);
      });
      for (Radiance& radiance : of_group) {
        Probe probe;
        probe.SetLight(std::move(radiance));
        transfer.groups.push_back({probe.soft, probe.beams});
      }
    }
    return transfer;
  });
}

}  // namespace bakefarm
