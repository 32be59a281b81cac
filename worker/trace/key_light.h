#pragma once

#include <array>
#include <vector>

#include "worker/trace/block_raster.h"
#include "worker/trace/key_layers.h"
#include "worker/trace/key_patterns.h"
#include "worker/trace/layer_sums.h"
#include "worker/trace/path_tracer.h"
#include "worker/trace/shadow_batch.h"

namespace bakefarm {

// Lights a block with the key lamps. Every texel takes 4 samples, or 1 in a rough survey, and those near a
// shadow's edge 16, or 128 if the edge is soft.
template <RayTracer Rays>
class KeyLighter {
 public:
  KeyLighter(Rays& rays, const Mapping& mapping, const BlockRaster& raster, const Survey& survey,
             const LayerPlan& plan)
      : rays_(rays),
        raster_(raster),
        survey_(survey),
        plan_(plan),
        rect_(survey.flags.rect),
        squares_(rect_),
        shadows_(rays) {
    rect_.ForEach([&](Int2 texel) {
      if (!survey.flags[texel].used) return;
      squares_[texel] = TexelSquare(rays.GetFrame(), mapping, survey.sites[texel]);
      used_.push_back(texel);
      const Vec3 middle = squares_[texel].center.position;
      if (plan.Masks()) {
        bounds_.Add(Box{middle, middle}.Grown(
            mapping.TexelSizeM(rays.GetFrame().GetWorld(), survey.sites[texel].triangle)));
      }
    });
  }

  // Fills in the survey's key light and key layers.
  void Run(const Lights& lights, bool rough, Survey& survey) {
    const std::vector<Lamp>& lamps = lights.key_lamps;
    KeyLayers layers(plan_, rect_);
    const bool shares_differ = std::ranges::any_of(lamps, &LightShares::Differ, &Lamp::shares);
    Image direct(rect_);
    Image bouncing(shares_differ ? rect_ : Rect{});
    const std::vector<Sample> coarse = Samples(used_, FirstPattern(lights, rough), false);
    for (const Lamp& lamp : lamps) {
      const Grid<Tally> tallies = Shine(lamp, coarse);
      for (const Int2 texel : used_) {
        direct[texel] += tallies[texel].light * lamp.shares.direct;
        if (shares_differ) bouncing[texel] += tallies[texel].light * lamp.shares.bounced;
        if (!has_layers_) continue;
        layers.AddKeyLamp(lamp, texel, tallies[texel].light, tallies[texel].detail);
        layers.AddToMask(lamp, texel, tallies[texel].light, tallies[texel].detail);
      }
    }
    survey.key_light = Packed(direct);
    if (shares_differ) survey.bouncing_key_light = Packed(bouncing);
    if (!has_layers_) return;
    for (const Lamp& lamp : lights.masked_lamps) {
      if (!Reaches(lamp)) continue;
      const Grid<Tally> tallies = Shine(lamp, coarse);
      for (const Int2 texel : used_) {
        layers.AddToMask(lamp, texel, tallies[texel].light, tallies[texel].detail);
      }
    }
    for (const Int2 texel : used_) layers.SetNormal(texel, squares_[texel].center.normal);
    std::move(layers).MoveInto(survey);
  }

 private:
  struct Sample {
    ShadingPoint point;
    Vec2 on_lamp;
    uint32_t cell = 0;
    float weight = 0;
  };
  struct Tally {
    Rgb light;
    float least_passed = 1;
    float most_passed = 0;
    LampDetail detail;
  };

  static std::span<const KeyPoint> FirstPattern(const Lights& lights, bool rough) {
    if (lights.key_lamps.empty() && lights.masked_lamps.empty()) return {};
    const bool any_soft = lights.soft_key_lamps || std::ranges::any_of(lights.masked_lamps, &Lamp::HasSize);
    if (rough && !any_soft) return kCenterPattern;
    return kCoarsePattern;
  }

  Grid<Tally> Shine(const Lamp& lamp, std::span<const Sample> coarse) {
    const bool soft = lamp.HasSize();
    Grid<Tally> tallies(rect_);
    Trace(lamp, coarse, tallies);
    const std::vector<Int2> edges = ShadowEdges(tallies, soft);
    for (const Int2 texel : edges) tallies[texel] = {};
    Trace(lamp, Samples(edges, soft ? std::span<const KeyPoint>(kSoftPattern) : kFinePattern, soft), tallies);
    return tallies;
  }

  bool Reaches(const Lamp& lamp) const {
    const Vec3 center = rays_.GetFrame().FromWorld(lamp.position);
    const float reach = lamp.range_m + Length(lamp.half_size_m);
    return lamp.kind == LampKind::kSun || bounds_.Grown(reach).Overlaps({center, center});
  }

  Grid<PackedRgb> Packed(const Image& light) const {
    Grid<PackedRgb> packed(rect_);
    for (const Int2 texel : used_) packed[texel] = PackedRgb(light[texel]);
    return packed;
  }

  std::vector<Sample> Samples(std::span<const Int2> texels, std::span<const KeyPoint> pattern,
                              bool soft) const {
    if (pattern.empty()) return {};
    std::vector<Sample> samples;
    samples.reserve(texels.size() * pattern.size());
    const float weight = 1 / static_cast<float>(pattern.size());
    for (const Int2 texel : texels) {
      const auto cell = static_cast<uint32_t>(squares_.IndexOf(texel));
      const TexelFlags flags = survey_.flags[texel];
      // Other points of a cut texel may be on the far side of a wall.
      if (pattern.size() == 1 || (flags.cut && !soft)) {
        samples.push_back({squares_[texel].center, {0.5F, 0.5F}, cell, 1});
        continue;
      }
      for (const auto& [offset, on_lamp] : pattern) {
        samples.push_back(
            {flags.flat || flags.cut
                 ? squares_[texel].At(flags.cut ? Vec2{} : offset)
                 : ShadingPointAt(rays_.GetFrame(), raster_.Locate(texel, CenterOf(texel) + offset)),
             on_lamp, cell, weight});
      }
    }
    return samples;
  }

  void Trace(const Lamp& lamp, std::span<const Sample> samples, Grid<Tally>& tallies) {
    directions_.clear();
    for (uint32_t i = 0; i < samples.size(); ++i) {
      const Sample& sample = samples[i];
      const Arrival arrival = ArrivalFromLamp(rays_.GetFrame(), lamp, sample.point.position, sample.on_lamp);
      if (plan_.Directions()) directions_.push_back(arrival.direction);
      shadows_.Add(i, sample.point, arrival, UnshadowedLight(sample.point, arrival) * sample.weight);
    }
    shadows_.Trace([&](uint32_t i, Rgb light, Rgb passed) {
      Tally& tally = tallies.cells[samples[i].cell];
      tally.light += light * passed;
      tally.least_passed = std::min(tally.least_passed, Brightness(passed));
      tally.most_passed = std::max(tally.most_passed, Brightness(passed));
      tally.detail.unshadowed += Brightness(light);
      if (directions_.empty()) return;
      const auto layers = DirectionLayers({light * passed, directions_[i]}, samples[i].point.normal, false);
      for (size_t k = 0; k < layers.size(); ++k) tally.detail.directions[k] += Brightness(layers[k]);
    });
  }

  // An edge may cross a texel and miss its samples, so its neighbours' count too.
  std::vector<Int2> ShadowEdges(const Grid<Tally>& tallies, bool soft) const {
    constexpr float kLeastContrast = 0.02F;
    std::vector<Int2> edges;
    for (const Int2 texel : used_) {
      Tally around = tallies[texel];
      if (around.least_passed > around.most_passed || (survey_.flags[texel].cut && !soft)) continue;
      ForEachChartNeighbour(survey_.flags, texel, [&](Int2 neighbour, bool) {
        around.least_passed = std::min(around.least_passed, tallies[neighbour].least_passed);
        around.most_passed = std::max(around.most_passed, tallies[neighbour].most_passed);
      });
      if (around.most_passed - around.least_passed > kLeastContrast) edges.push_back(texel);
    }
    return edges;
  }

  Rays& rays_;
  const BlockRaster& raster_;
  const Survey& survey_;
  LayerPlan plan_;
  bool has_layers_ = plan_.Count() > 0;
  Rect rect_;
  Grid<TexelSquare> squares_;
  std::vector<Int2> used_;
  Box bounds_;                    // Of the texels, if there are masks.
  std::vector<Vec3> directions_;  // Of each sample, if layers need them.
  ShadowBatch<Rays> shadows_;
};

}  // namespace bakefarm
