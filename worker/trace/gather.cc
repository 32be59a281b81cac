#include "worker/trace/gather.h"

#include <numeric>

#include "common/atlas/linked_blur.h"
#include "common/math/morton.h"
#include "worker/trace/bouncing_light.h"
#include "worker/trace/first_bounces.h"
#include "worker/trace/layer_sums.h"
#include "worker/trace/path_tracer.h"
#include "worker/trace/shadow_batch.h"

namespace bakefarm {
namespace {

constexpr size_t kBatchSamples = 1024;  // Small enough to stay in the second-level cache.
constexpr size_t kFetchAhead = 6;
constexpr uint32_t kDirectionSide = 16;

// Numbers the cells of an octahedral map of directions so that near numbers are near directions.
uint32_t DirectionCell(Vec3 d) {
  const float scale = 1 / (std::abs(d.x) + std::abs(d.y) + std::abs(d.z));
  const auto bin = [](float v) {
    return std::min(static_cast<uint32_t>(static_cast<int>((v + 1) * (kDirectionSide / 2.0F))),
                    kDirectionSide - 1);
  };
  return Morton(bin((d.x + d.z) * scale), bin((d.x - d.z) * scale)) +
         (d.y < 0 ? kDirectionSide * kDirectionSide : 0);
}

template <RayTracer Rays>
class Gatherer {
 public:
  Gatherer(Rays& rays, const Lights& lights, const Mapping& mapping, const GatherPass& pass, BlockSums& sums,
           std::vector<GuideTally>& tallies, LayerSums* layers)
      : rays_(rays),
        lights_(lights),
        mapping_(mapping),
        pass_(pass),
        tracer_(rays, lights, mapping, pass.cache),
        shadows_(rays),
        sums_(sums),
        patches_(GuidePatches(pass.survey.flags)),
        tallies_(tallies),
        layers_(layers) {
    std::ranges::transform(tallies, std::back_inserter(guides_), Guide::From);
    tallies_.resize(patches_.count);
    guides_.resize(patches_.count);
  }

  // Texels take consecutive runs of one Sobol sequence, in Morton order. Any square of them is then
  // stratified as a whole, so their errors cancel when the denoiser averages them.
  void Run(const SampleCounts& counts) {
    const uint32_t seed = Hash(Hash(pass_.seed, pass_.block), pass_.pass);
    const bool jitter = lights_.AnySampled();
    for (uint32_t code = 0; code < kBlockSide * kBlockSide; ++code) {
      const Int2 texel = sums_.rect.low + FromMorton(code);
      if (!sums_.rect.Contains(texel) || counts[texel] == 0) continue;
      const uint32_t count = counts[texel];
      const auto cell = static_cast<uint32_t>(sums_.IndexOf(texel));
      const TexelSquare square(rays_.GetFrame(), mapping_, pass_.survey.sites[texel]);
      const bool spread = jitter && pass_.survey.flags[texel].flat;
      const Guide* guide = GuideOf(texel);
      const Basis basis = Basis::About(square.center.normal);
      bounces_.Draw(seed, code * count, count, Dimension(0, Draw::kBounce), guide);
      for (uint32_t i = 0; i < count; ++i) {
        const SobolPoint random(seed, code * count + i);
        const ShadingPoint point =
            spread ? square.At(random.Pair(Dimension(0, Draw::kJitter)) - Vec2{0.5F, 0.5F}) : square.center;
        SampleLights(rays_.GetFrame(), lights_, point, random, 0, [&](const Arrival& arrival) {
          shadows_.Add(aims_.size(), point, arrival, UnshadowedLight(point, arrival));
          aims_.push_back({static_cast<uint32_t>(samples_.size()), arrival.group, arrival.direction});
        });
        samples_.push_back({BounceAlong(point, basis, bounces_.directions[i]), random, cell,
                            Guide::BinOf(bounces_.squares[i]), bounces_.weights[i]});
        if (samples_.size() >= kBatchSamples) TraceSamples();
      }
    }
    TraceSamples();
  }

 private:
  struct Sample {
    Bounce bounce;
    SobolPoint random;
    uint32_t cell;
    int bin;
    float weight;
    Rgb sampled_light{};
  };
  // A sample of a light.
  struct Aim {
    uint32_t sample, group;
    Vec3 direction;
  };

  const Guide* GuideOf(Int2 texel) const {
    if (patches_.of_texel[texel] == kNone) return nullptr;
    const std::optional<Guide>& guide = guides_[patches_.of_texel[texel]];
    return guide ? &*guide : nullptr;
  }

  void TraceSamples() {
    if (layers_ != nullptr) layers_->BeginBatch(samples_.size());
    shadows_.Trace([&](uint32_t i, Rgb light, Rgb passed) {
      const auto& [sample, group, direction] = aims_[i];
      samples_[sample].sampled_light += light * passed;
      if (layers_ != nullptr) {
        layers_->AddAimed(sample, samples_[sample].bounce.normal, {light * passed, direction}, group);
      }
    });
    aims_.clear();
    SortByDirection();
    hits_.resize(samples_.size());
    rays_.Intersect(first_rays_, hits_);
    for (size_t i = 0; i < order_.size(); ++i) {
      if (i + 2 * kFetchAhead < hits_.size()) Prefetch(hits_[i + 2 * kFetchAhead], hits_[i + kFetchAhead]);
      const Sample& sample = samples_[order_[i]];
      const PathLight light = tracer_.Follow(sample.bounce, hits_[i], sample.random,
                                             layers_ != nullptr ? layers_->BeginPath() : nullptr);
      if (layers_ != nullptr) {
        layers_->AddBounce(order_[i], sample.cell, sample.bounce.normal,
                           {light.direct + light.indirect, sample.bounce.direction}, sample.weight,
                           Occlusion(first_rays_[i], hits_[i]));
      }
      const Rgb direct = light.direct * sample.weight + sample.sampled_light;
      const Rgb indirect = light.indirect * sample.weight;
      TexelSums& sums = sums_.cells[sample.cell];
      sums.direct += direct;
      sums.indirect += indirect;
      sums.squares += Square(Brightness(direct + indirect));
      sums.back_hits += light.met_back ? 1 : 0;
      sums.aimed += Brightness(sample.sampled_light);
      ++sums.count;
      if (const uint32_t patch = patches_.of_texel.cells[sample.cell]; patch != kNone) {
        tallies_[patch][sample.bin] += Square(Brightness(light.direct + light.indirect)) * sample.weight;
      }
    }
    samples_.clear();
  }

  float Occlusion(Ray ray, const Hit& hit) {
    ray.end = layers_->Plan().ao_distance_m;
    if (!hit || hit.distance >= ray.end) return 0;
    if (!rays_.GetFrame().GetWorld().MaterialOf(hit.site.triangle).IsVeil()) return 1;
    return 1 - Brightness(Transmittance(rays_, ray, rays_.Occluded(ray)));
  }

  // A hit needs its triangle before it can name its texel, so the two are fetched a step apart.
  void Prefetch(const Hit& later, const Hit& sooner) const {
    if (later) {
      __builtin_prefetch(&mapping_.triangles[later.site.triangle]);
      __builtin_prefetch(&rays_.GetFrame().GetWorld().looks[later.site.triangle]);
    }
    __builtin_prefetch(tracer_.CacheTexel(sooner));
  }

  // Rays from one small patch that run alike visit the same nodes and land on the same texels.
  void SortByDirection() {
    std::array<uint32_t, 2 * kDirectionSide * kDirectionSide + 1> starts{};
    cells_.clear();
    for (const Sample& sample : samples_) {
      ++starts[cells_.emplace_back(DirectionCell(sample.bounce.direction)) + 1];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    order_.resize(samples_.size());
    first_rays_.resize(samples_.size());
    for (uint32_t i = 0; i < samples_.size(); ++i) {
      const uint32_t place = starts[cells_[i]]++;
      order_[place] = i;
      first_rays_[place] = samples_[i].bounce.AsRay();
    }
  }

  Rays& rays_;
  const Lights& lights_;
  const Mapping& mapping_;
  const GatherPass& pass_;
  PathTracer<Rays> tracer_;
  ShadowBatch<Rays> shadows_;
  BlockSums& sums_;
  Patches patches_;
  std::vector<std::optional<Guide>> guides_;
  std::vector<GuideTally>& tallies_;
  LayerSums* layers_;  // May be null.
  FirstBounces bounces_;
  std::vector<Aim> aims_;
  std::vector<Sample> samples_;
  std::vector<uint32_t> cells_, order_;
  std::vector<Ray> first_rays_;
  std::vector<Hit> hits_;
};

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
  if (pass.guided) light.guides = pass.earlier.guides;
  light.summary.rays =
      scene.WithRays(mapping.pages[mapping.blocks[pass.block].page].tile, rays_traced, [&](auto& rays) {
        Gatherer(rays, scene.GetLights(), mapping, pass, sums, light.guides, layers ? &*layers : nullptr)
            .Run(counts);
        return static_cast<float>(rays.RaysTraced());
      });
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
