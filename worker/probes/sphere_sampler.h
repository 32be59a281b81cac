#pragma once

#include <bit>

#include "common/probes/probe_tasks.h"
#include "common/sampling/sphere.h"
#include "worker/probes/probe_light.h"
#include "worker/trace/path_tracer.h"

namespace bakefarm {

// Finds the light that comes to a point in the air from all round.
template <RayTracer Rays>
class SphereSampler {
 public:
  SphereSampler(Rays& rays, const Lights& lights, const Mapping& mapping, const ProbeBatch& batch)
      : rays_(rays), lights_(lights), batch_(batch), tracer_(rays, lights, mapping, batch.cache) {}

  // Calls `take(direction, solid angle, radiance)` for each path, when `parts`, which may be null, hold its
  // parts.
  template <typename Take>
  void ForEachPath(Vec3 position, uint32_t paths, PathParts* parts, Take take) {
    const uint32_t seed = SeedAt(position);
    const SobolPoint turn(Hash(seed, 1), 0);
    const Basis axes = Basis::About(SampleSphere(turn.Pair(0)));
    const Vec2 shift = turn.Pair(1);
    for (uint32_t i = 0; i < paths; ++i) {
      if (parts != nullptr) parts->Clear();
      const Bounce bounce{position, axes.ToWorld(SpiralDirection(i, paths, shift)), {}, kPathPdf};
      const PathLight light =
          tracer_.Follow(bounce, rays_.Intersect(bounce.AsRay()), SobolPoint(seed, i), parts);
      take(bounce.direction, 4 * kPi / static_cast<float>(paths), light.direct + light.indirect);
    }
  }

  // Calls `take(beam, light group)` for the light that is aimed at, which those paths leave out.
  template <typename Take>
  void ForEachBeam(Vec3 position, uint32_t paths, Take take) {
    const uint32_t seed = SeedAt(position);
    const ShadingPoint point{position};
    const auto aim = [&](const Arrival& arrival, uint32_t samples) {
      if (IsBlack(arrival.irradiance)) return;
      const float share = arrival.pdf_per_sr > 0 ? PowerHeuristic(arrival.pdf_per_sr, kPathPdf)
                                                 : Softening(arrival, position);
      const Ray ray = ShadowRay(rays_, point, arrival);
      const Rgb color = arrival.irradiance * Transmittance(rays_, ray, rays_.Occluded(ray)) *
                        (share / (kPi * static_cast<float>(samples)));
      if (!IsBlack(color)) take(Beam{arrival.direction, color}, arrival.group);
    };
    for (const Lamp& lamp : lights_.key_lamps) {
      const uint32_t samples = lamp.HasSize() ? kSoftKeyLampSamples : 1;
      for (uint32_t i = 0; i < samples; ++i) {
        const Vec2 on_lamp = SobolPoint(seed, i).Pair(Dimension(0, Draw::kKeyLamp));
        aim(SampleLamp(rays_.GetFrame(), lamp, position, on_lamp, 0), samples);
      }
    }
    const uint32_t samples = lights_.AnySampled() ? paths / kPathsForEachLightSample : 0;
    for (uint32_t i = 0; i < samples; ++i) {
      SampleLights(rays_.GetFrame(), lights_, point, SobolPoint(seed, i), 0,
                   [&](const Arrival& arrival) { aim(arrival, samples); });
    }
  }

 private:
  static constexpr uint32_t kPathsForEachLightSample = 4;
  static constexpr uint32_t kSoftKeyLampSamples = 16;
  // Each way to find a light is weighed by how many samples it takes.
  static constexpr float kPathPdf = kSpherePdf * kPathsForEachLightSample;

  uint32_t SeedAt(Vec3 position) const {
    const auto [x, y, z] = std::bit_cast<std::array<uint32_t, 3>>(position);
    return Hash(Hash(Hash(batch_.seed, x), y), z);
  }

  // A probe of the lattice stands for the air round it, so a lamp seems no nearer than half a spacing.
  float Softening(const Arrival& arrival, Vec3 position) const {
    if (arrival.distant || batch_.sites.kind == ProbeSites::Kind::kGiven) return 1;
    return std::min(1.0F, Square(2 * Length(arrival.source - position) / batch_.sites.spacing_m));
  }

  Rays& rays_;
  const Lights& lights_;
  const ProbeBatch& batch_;
  PathTracer<Rays> tracer_;
};

}  // namespace bakefarm
