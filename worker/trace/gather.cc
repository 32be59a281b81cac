#include "worker/trace/gather.h"

#include "common/atlas/linked_blur.h"
#include "common/math/morton.h"
#include "worker/trace/bouncing_light.h"
#include "worker/trace/gatherer.h"

namespace bakefarm {
namespace {

// Texels take consecutive runs of one Sobol sequence, in Morton order. Any square of them is then stratified
// as a whole, so their errors cancel when the denoiser averages them. Gives `tallies` one for each patch.
GatherWork PlanWork(const Lights& lights, const Mapping& mapping, const GatherPass& pass,
                    const SampleCounts& counts, std::vector<GuideTally>& tallies) {
  GatherWork work{mapping.pages[mapping.blocks[pass.block].page].tile,
                  Hash(Hash(pass.seed, pass.block), pass.pass)};
  const Patches patches = GuidePatches(pass.survey.flags);
  std::ranges::transform(tallies, std::back_inserter(work.guides), Guide::From);
  tallies.resize(patches.count);
  work.guides.resize(patches.count);
  work.runs.reserve(counts.cells.size());
  for (uint32_t code = 0; code < kBlockSide * kBlockSide; ++code) {
    const Int2 texel = counts.rect.low + FromMorton(code);
    if (!counts.rect.Contains(texel) || counts[texel] == 0) continue;
    const bool spread = lights.AnySampled() && pass.survey.flags[texel].flat;
    work.runs.push_back({pass.survey.sites[texel], static_cast<uint32_t>(counts.IndexOf(texel)),
                         code * counts[texel], counts[texel], patches.of_texel[texel], spread ? 1U : 0U});
  }
  return work;
}

// A block's part of the bounce cache: its light so far, smoothed. What lamps gave directly is left sharp once
// it has a few samples, or it would spread into the shadow of whatever stands close by, and light its
// underside.
CacheBlock MakeCacheBlock(const Survey& survey, const BlockSums& sums, int blur_radius) {
  constexpr float kSamplesToStaySharp = 4;
  Image sharp(sums.rect);
  Grid<Rgba> smooth(sums.rect, {{}, 0});  // Alpha is the share of texels that have samples.
  for (size_t i = 0; i < sums.cells.size(); ++i) {
    const TexelSums& texel = sums.cells[i];
    if (texel.count == 0) continue;
    const float aimed_share = texel.count < kSamplesToStaySharp
                                  ? 0
                                  : texel.aimed / (Brightness(texel.direct + texel.indirect) + 1e-30F);
    const Rgb mean = BouncingMean(survey, i, texel);
    sharp.cells[i] = mean * aimed_share;
    smooth.cells[i] = {mean - sharp.cells[i], 1};
  }
  BlurLinked(survey.flags, blur_radius, smooth);
  CacheBlock cache(sums.rect);
  for (size_t i = 0; i < cache.cells.size(); ++i) {
    const TexelFlags flags = survey.flags.cells[i];
    if (flags.used && !flags.cut && smooth.cells[i].alpha > 0) {
      cache.cells[i] = PackedRgb(smooth.cells[i].rgb / smooth.cells[i].alpha + sharp.cells[i] +
                                 BouncingKeyLight(survey, i));
    }
  }
  return cache;
}

void Summarise(const Survey& survey, const BlockSums& sums, BlockLight& light) {
  constexpr size_t kLevelStride = 17;
  constexpr float kLeastNoise = 1e-3F;
  BlockLight::Summary& summary = light.summary;
  for (size_t i = 0; i < sums.cells.size(); ++i) {
    const TexelSums& texel = sums.cells[i];
    if (texel.count == 0) continue;
    const Rgb key_light = survey.key_light.cells[i].Value();
    const Rgb total = texel.Mean() + key_light;
    const float noise = texel.Noise(key_light);
    summary += {.texels = 1, .samples = texel.count, .noise = noise, .brightest = MaxComponent(total)};
    if (noise > kLeastNoise) {
      summary += {.noisy_texels = 1,
                  .sky_shares = (Brightness(texel.direct) - texel.aimed) /
                                (Brightness(texel.direct + texel.indirect) + 1e-30F)};
    }
    if (i % kLevelStride == 0 && !IsBlack(total)) light.levels.push_back(Brightness(total));
  }
}

}  // namespace

BlockLight Gather(const TracedScene& scene, const Mapping& mapping, const GatherPass& pass,
                  uint64_t& rays_traced) {
  const Survey& survey = pass.survey;
  BlockSums sums =
      pass.earlier.sums.cells.empty() ? BlockSums(survey.flags.rect) : Unpacked(pass.earlier.sums);
  BlockLight light{.sums = Grid<PackedSums>(sums.rect)};
  SampleCounts counts =
      pass.uniform_samples > 0
          ? UniformCounts(scene.GetWorld(), mapping, survey, pass.uniform_samples, pass.sparse)
          : PlanSamples(scene.GetWorld(), mapping, survey, sums, pass.goal, light.summary.wanted_samples);
  if (pass.uniform_samples == 0) {
    PlanLayerSamples(scene.GetWorld(), mapping, pass.plan, survey, pass.earlier, pass.goal, counts,
                     light.summary.wanted_samples);
  }
  for (size_t i = 0; i < sums.cells.size(); ++i) {
    if (counts.cells[i] > 0) sums.cells[i] = sums.cells[i] * pass.earlier_weight;
    light.summary.new_samples += static_cast<float>(counts.cells[i]);
  }

  std::optional<LayerSums> layers;
  if (pass.plan.SampledCount() > 0) layers.emplace(pass.plan, pass.earlier.layers, sums, pass.layer_cache);
  light.guides = pass.earlier.guides;
  const GatherWork work = PlanWork(scene.GetLights(), mapping, pass, counts, light.guides);
  const GatherTotals totals{sums.cells, light.guides};
  std::optional<uint64_t> traced = pass.offload && !layers ? pass.offload(work, totals) : std::nullopt;
  if (!traced) {
    HostRays rays = scene.RaysIn(work.tile);
    Gatherer(rays, scene.GetLights(), mapping, pass.cache, layers ? &*layers : nullptr).Run(work, totals);
    traced = rays.RaysTraced();
  }
  rays_traced += *traced;
  light.summary.rays = static_cast<float>(*traced);
  std::ranges::transform(sums.cells, light.sums.cells.begin(),
                         [](const TexelSums& texel) { return PackedSums(texel); });
  if (layers) light.layers = layers->Packed(sums);
  if (pass.cache_blur_texels > 0) {
    light.cache = MakeCacheBlock(survey, sums, pass.cache_blur_texels);
    light.layer_cache = MakeLayerCache(pass.plan, survey, light, pass.cache_blur_texels);
  }
  Summarise(survey, sums, light);
  return light;
}

}  // namespace bakefarm
