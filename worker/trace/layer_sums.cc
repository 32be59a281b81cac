#include "worker/trace/layer_sums.h"

#include "common/atlas/linked_blur.h"
#include "worker/trace/bouncing_light.h"

namespace bakefarm {
namespace {

// A layer in the form that PlanSamples() judges. Its variance is raised by `least_spread` of its mean.
BlockSums AsLight(const Grid<LayerSamples>& layer, const BlockSums& counted, float least_spread) {
  BlockSums sums(layer.rect);
  for (size_t i = 0; i < sums.cells.size(); ++i) {
    const Rgb mean = Abs(layer.cells[i].mean.Value());
    const float squares =
        layer.cells[i].variance.Value() + Square(Brightness(mean)) * (1 + Square(least_spread));
    sums.cells[i] = TexelSums{.direct = mean, .squares = squares, .count = 1} * counted.cells[i].count;
  }
  return sums;
}

// Smooths what `value(cell)` gives for the texels that have samples.
template <typename Value>
Image SmoothedLayer(const Grid<TexelFlags>& flags, const BlockSums& sums, int radius, Value value) {
  Grid<Rgba> smooth(flags.rect, {{}, 0});
  for (size_t i = 0; i < smooth.cells.size(); ++i) {
    if (sums.cells[i].count > 0) smooth.cells[i] = {value(i), 1};
  }
  BlurLinked(flags, radius, smooth);
  Image layer(flags.rect);
  std::ranges::transform(smooth.cells, layer.cells.begin(),
                         [](Rgba sum) { return sum.alpha > 0 ? sum.rgb / sum.alpha : Rgb{}; });
  return layer;
}

}  // namespace

LayerSums::LayerSums(const LayerPlan& plan, const std::vector<Grid<LayerSamples>>& earlier,
                     const BlockSums& sums, std::span<const LayerCache* const> caches)
    : plan_(plan),
      width_(plan.BouncedGroups().End()),
      aimed_width_(plan.Directions().count + plan.groups),
      sums_(sums.cells.size() * width_),
      caches_(caches) {
  for (size_t layer = 0; layer < earlier.size(); ++layer) {
    for (size_t cell = 0; cell < sums.cells.size(); ++cell) {
      const LayerSamples& samples = earlier[layer].cells[cell];
      const Rgb mean = samples.mean.Value();
      const float count = sums.cells[cell].count;
      sums_[cell * width_ + layer] = {mean * count, (samples.variance.Value() + Dot(mean, mean) / 3) * count};
    }
  }
}

std::span<PathParts> LayerSums::BeginBatch(size_t samples) {
  aimed_.assign(samples * aimed_width_, {});
  if (plan_.groups == 0) return {};
  if (parts_.size() < samples) parts_.resize(samples, PathParts(plan_.groups, caches_));
  for (PathParts& parts : parts_) parts.Clear();
  return parts_;
}

void LayerSums::AddAimed(uint32_t sample, Vec3 normal, const Incoming& incoming, uint32_t group) {
  const size_t first = size_t{sample} * aimed_width_;
  if (plan_.groups > 0) aimed_[first + plan_.Directions().count + group] += incoming.light;
  if (!plan_.Directions()) return;
  const std::array<Rgb, 4> layers = DirectionLayers(incoming, normal, false);
  for (size_t i = 0; i < layers.size(); ++i) aimed_[first + i] += layers[i];
}

void LayerSums::AddBounce(uint32_t sample, uint32_t cell, Vec3 normal, const Incoming& incoming, float weight,
                          float occlusion) {
  Sum* sums = &sums_[size_t{cell} * width_];
  const Rgb* aimed = aimed_.data() + size_t{sample} * aimed_width_;
  if (plan_.Directions()) {
    const std::array<Rgb, 4> layers =
        DirectionLayers({incoming.light * weight, incoming.direction}, normal, true);
    for (size_t i = 0; i < layers.size(); ++i) sums[i].Add(layers[i] + *aimed++);
  }
  // The survey gives these their values in the open, which so have no noise.
  if (occlusion > 0) {
    sums[plan_.Occlusion().first].Add(Rgb::All(-occlusion * weight));
    sums[plan_.Occlusion().first + 1].Add(incoming.direction * (-occlusion * weight));
  }
  if (plan_.groups == 0) return;
  const PathParts& parts = parts_[sample];
  for (size_t k = 0; k < kShCount; ++k) {
    sums[plan_.Sky().first + k].Add((parts.sky_direct[k] + parts.sky_bounced[k]) * weight);
    sums[plan_.Bounce().first + k].Add(parts.sky_bounced[k] * weight);
  }
  for (uint32_t group = 0; group < plan_.groups; ++group) {
    sums[plan_.Groups().first + group].Add((parts.direct[group] + parts.bounced[group]) * weight +
                                           aimed[group]);
    sums[plan_.BouncedGroups().first + group].Add(parts.bounced[group] * weight);
  }
}

std::vector<Grid<LayerSamples>> LayerSums::Packed(const BlockSums& sums) const {
  std::vector layers(width_, Grid<LayerSamples>(sums.rect));
  for (size_t cell = 0; cell < sums.cells.size(); ++cell) {
    if (sums.cells[cell].count == 0) continue;
    const float each = 1 / sums.cells[cell].count;
    for (size_t layer = 0; layer < width_; ++layer) {
      const Sum& sum = sums_[cell * width_ + layer];
      const Rgb mean = sum.values * each;
      layers[layer].cells[cell] = {RoughRgb(mean),
                                   RoughFloat(std::max(0.0F, sum.squares * each - Dot(mean, mean) / 3))};
    }
  }
  return layers;
}

void PlanLayerSamples(const World& world, const Mapping& mapping, const LayerPlan& plan, const Survey& survey,
                      const BlockLight& earlier, const SampleGoal& goal, SampleCounts& counts,
                      float& wanted) {
  constexpr float kMostForOcclusion = 16;
  constexpr float kDarkTransfer = 0.003F;
  constexpr float kSpreadOfHigherBands = 0.2F;  // They are noisy even in the open, where the first is not.
  if (!plan.Occlusion() && !plan.Sky()) return;
  const Survey unlit{
      .flags = survey.flags, .sites = survey.sites, .key_light = Grid<PackedRgb>(survey.flags.rect)};
  const BlockSums counted = Unpacked(earlier.sums);
  const auto raise_for = [&](uint32_t layer, float least_spread, float most_samples, float darkness) {
    float own_wanted = 0;
    const SampleCounts own =
        PlanSamples(world, mapping, unlit, AsLight(earlier.layers.at(layer), counted, least_spread),
                    {goal.samples_at_unit_spread, most_samples, darkness}, own_wanted);
    std::ranges::transform(counts.cells, own.cells, counts.cells.begin(), std::ranges::max);
    return own_wanted;
  };
  if (plan.Occlusion()) {
    raise_for(plan.Occlusion().first, 0, std::min(goal.most_samples, kMostForOcclusion), 1);
  }
  // Transfer may take twice the allowance of the light.
  if (plan.Sky()) {
    wanted = std::max(
        wanted, raise_for(plan.Sky().first, kSpreadOfHigherBands, goal.most_samples, kDarkTransfer) / 2);
  }
}

LayerCache MakeLayerCache(const LayerPlan& plan, const Survey& survey, const BlockLight& light,
                          int blur_radius) {
  const uint32_t width = plan.CachedCount();
  LayerCache cache(LayerCacheRect(survey.flags.rect, width));
  if (width == 0) return cache;
  const BlockSums sums = Unpacked(light.sums);
  const auto mean = [&](size_t layer, size_t cell) { return light.layers[layer].cells[cell].mean.Value(); };
  for (size_t k = 0; k < kShCount; ++k) {
    const Image smooth = SmoothedLayer(survey.flags, sums, blur_radius,
                                       [&](size_t cell) { return mean(plan.Sky().first + k, cell); });
    for (size_t cell = 0; cell < smooth.cells.size(); ++cell) {
      cache.cells[cell * width + k] = RoughRgb(smooth.cells[cell]);
    }
  }
  // Groups take shares of the light's own cache, so that they always sum to it.
  std::vector<Image> sampled;
  sampled.reserve(plan.groups);
  for (uint32_t group = 0; group < plan.groups; ++group) {
    sampled.push_back(SmoothedLayer(survey.flags, sums, blur_radius, [&](size_t cell) {
      if (survey.bouncing_sampled_groups.empty()) return mean(plan.Groups().first + group, cell);
      return mean(plan.BouncedGroups().first + group, cell) +
             survey.bouncing_sampled_groups[group].cells[cell].Value();
    }));
  }
  for (size_t cell = 0; cell < sums.cells.size(); ++cell) {
    Rgb total = Rgb::All(1e-30F);
    for (const Image& group : sampled) total += group.cells[cell];
    const Rgb to_share = Max(light.cache.cells[cell].Value() - BouncingKeyLight(survey, cell), {});
    for (uint32_t group = 0; group < plan.groups; ++group) {
      cache.cells[cell * width + kShCount + group] =
          RoughRgb(to_share * (sampled[group].cells[cell] / total) +
                   survey.bouncing_key_groups[group].cells[cell].Value());
    }
  }
  return cache;
}

}  // namespace bakefarm
