#pragma once

// The bounce cache holds the light that goes on to bounce. For a source that is bounce only, or has a
// bounce multiplier, that is not the light that the lightmap shows.

#include "worker/trace/path_tracer.h"

namespace bakefarm {

// The direct light of all but the key lamps, in the shares that bounce. It is rough, but has no bias.
template <RayTracer Rays>
void AddBouncingSampledLight(Rays& rays, const Lights& lights, const Mapping& mapping, uint32_t groups,
                             Survey& survey) {
  constexpr uint32_t kSamples = 16;
  constexpr uint32_t kVertex = 1;  // Any but the texel's own.
  PathTracer tracer(rays, lights, mapping, {});
  Grid<PackedRgb> light(survey.flags.rect);
  survey.bouncing_sampled_groups.assign(groups, light);
  PathParts by_group(groups);
  PathParts* parts = groups > 0 ? &by_group : nullptr;
  const uint32_t seed = Hash(light.rect.low.x, light.rect.low.y);
  light.rect.ForEach([&](Int2 texel) {
    if (!survey.flags[texel].used || survey.flags[texel].cut) return;
    const TexelSquare square(rays.GetFrame(), mapping, survey.sites[texel]);
    Rgb sum;
    by_group.Clear();
    for (uint32_t i = 0; i < kSamples; ++i) {
      const SobolPoint random(seed, light.IndexOf(texel) * kSamples + i);
      const Vec2 offset = random.Pair(Dimension(kVertex, Draw::kJitter)) - Vec2{0.5F, 0.5F};
      const ShadingPoint point = survey.flags[texel].flat ? square.At(offset) : square.center;
      SampleLights(rays.GetFrame(), lights, point, random, kVertex, [&](const Arrival& arrival) {
        const Rgb aimed = ShadowedLight(rays, point, arrival);
        sum += aimed;
        if (parts != nullptr) parts->AddLight(arrival.group, aimed, false);
      });
      const Bounce bounce = SampleBounce(point, random.Pair(Dimension(kVertex, Draw::kBounce)));
      sum += tracer.BouncingEmission(bounce, rays.Intersect(bounce.AsRay()), random, parts);
    }
    light[texel] = PackedRgb(sum / kSamples);
    for (uint32_t group = 0; group < groups; ++group) {
      survey.bouncing_sampled_groups[group][texel] = PackedRgb(by_group.bounced[group] / kSamples);
    }
  });
  survey.bouncing_sampled_light = std::move(light);
}

// What the bounce cache holds of a texel's samples, and of its key light.
inline Rgb BouncingMean(const Survey& survey, size_t cell, const TexelSums& sums) {
  if (survey.bouncing_sampled_light.cells.empty() || sums.count == 0) return sums.Mean();
  return sums.indirect / sums.count + survey.bouncing_sampled_light.cells[cell].Value();
}
inline Rgb BouncingKeyLight(const Survey& survey, size_t cell) {
  return (survey.bouncing_key_light.cells.empty() ? survey.key_light : survey.bouncing_key_light)
      .cells[cell]
      .Value();
}

}  // namespace bakefarm
