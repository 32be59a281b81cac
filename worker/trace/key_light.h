#pragma once

#include <array>
#include <vector>

#include "worker/trace/block_raster.h"
#include "worker/trace/key_patterns.h"
#include "worker/trace/path_tracer.h"
#include "worker/trace/shadow_batch.h"

namespace bakefarm {

// Lights a block with the key lamps. Every texel takes 4 samples, and those near a shadow's edge 16, or 128
// if the edge is soft.
template <RayTracer Rays>
class KeyLighter {
 public:
  KeyLighter(Rays& rays, const Mapping& mapping, const BlockRaster& raster, const Survey& survey)
      : rays_(rays),
        raster_(raster),
        survey_(survey),
        rect_(survey.flags.rect),
        squares_(rect_),
        shadows_(rays) {
    rect_.ForEach([&](Int2 texel) {
      if (!survey.flags[texel].used) return;
      squares_[texel] = TexelSquare(rays.GetFrame(), mapping, survey.sites[texel]);
      used_.push_back(texel);
    });
  }

  // Fills in the survey's key light.
  void Run(const std::vector<Lamp>& lamps, Survey& survey) {
    const bool shares_differ = std::ranges::any_of(lamps, &LightShares::Differ, &Lamp::shares);
    Image direct(rect_);
    Image bouncing(shares_differ ? rect_ : Rect{});
    const std::vector<Sample> coarse =
        lamps.empty() ? std::vector<Sample>() : Samples(used_, kCoarsePattern, false);
    for (const Lamp& lamp : lamps) {
      const bool soft = lamp.HasSize();
      Grid<Tally> tallies(rect_);
      Trace(lamp, coarse, tallies);
      const std::vector<Int2> edges = ShadowEdges(tallies, soft);
      for (const Int2 texel : edges) tallies[texel] = {};
      Trace(lamp, Samples(edges, soft ? std::span<const KeyPoint>(kSoftPattern) : kFinePattern, soft),
            tallies);
      for (const Int2 texel : used_) {
        direct[texel] += tallies[texel].light * lamp.shares.direct;
        if (shares_differ) bouncing[texel] += tallies[texel].light * lamp.shares.bounced;
      }
    }
    survey.key_light = Packed(direct);
    if (shares_differ) survey.bouncing_key_light = Packed(bouncing);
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
  };

  Grid<PackedRgb> Packed(const Image& light) const {
    Grid<PackedRgb> packed(rect_);
    for (const Int2 texel : used_) packed[texel] = PackedRgb(light[texel]);
    return packed;
  }

  std::vector<Sample> Samples(std::span<const Int2> texels, std::span<const KeyPoint> pattern,
                              bool soft) const {
    std::vector<Sample> samples;
    samples.reserve(texels.size() * pattern.size());
    const float weight = 1 / static_cast<float>(pattern.size());
    for (const Int2 texel : texels) {
      const auto cell = static_cast<uint32_t>(squares_.IndexOf(texel));
      const TexelFlags flags = survey_.flags[texel];
      if (flags.cut && !soft) {  // Other points may be on the far side of a wall.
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
    for (const Sample& sample : samples) {
      const Arrival arrival = ArrivalFromLamp(rays_.GetFrame(), lamp, sample.point.position, sample.on_lamp);
      shadows_.Add(sample.cell, sample.point, arrival,
                   UnshadowedLight(sample.point, arrival) * sample.weight);
    }
    shadows_.Trace([&](uint32_t cell, Rgb light, Rgb passed) {
      Tally& tally = tallies.cells[cell];
      tally.light += light * passed;
      tally.least_passed = std::min(tally.least_passed, Brightness(passed));
      tally.most_passed = std::max(tally.most_passed, Brightness(passed));
    });
  }

  // An edge may cross a texel and miss its four samples, so its neighbours' count too.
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
  Rect rect_;
  Grid<TexelSquare> squares_;
  std::vector<Int2> used_;
  ShadowBatch<Rays> shadows_;
};

}  // namespace bakefarm
