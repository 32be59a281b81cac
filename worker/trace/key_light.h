#pragma once

#include <array>
#include <vector>

#include "worker/trace/block_raster.h"
#include "worker/trace/path_tracer.h"
#include "worker/trace/shadow_batch.h"

namespace bakefarm {

// Lights a block with the key lamps. Every texel takes 4 samples, and those near a shadow's edge 16.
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

  Grid<PackedRgb> Run(const std::vector<Lamp>& lamps) {
    Image total(rect_);
    if (!lamps.empty()) {
      const std::vector<Sample> coarse = Samples(used_, kCoarsePattern);
      for (const Lamp& lamp : lamps) {
        Grid<Tally> tallies(rect_);
        Trace(lamp, coarse, tallies);
        const std::vector<Int2> edges = ShadowEdges(tallies);
        for (const Int2 texel : edges) tallies[texel] = {};
        Trace(lamp, Samples(edges, kFinePattern), tallies);
        for (const Int2 texel : used_) total[texel] += tallies[texel].light;
      }
    }
    Grid<PackedRgb> packed(rect_);
    for (const Int2 texel : used_) packed[texel] = PackedRgb(total[texel]);
    return packed;
  }

 private:
  // The row of the point in each column of a square grid. Each row has one, and their mean is the centre.
  static constexpr std::array<int, 4> kCoarsePattern = {1, 3, 0, 2};
  static constexpr std::array<int, 16> kFinePattern = {2, 7, 12, 1, 6, 11, 0, 5, 10, 15, 4, 9, 14, 3, 8, 13};

  struct Sample {
    ShadingPoint point;
    uint32_t cell = 0;
    float weight = 0;
  };
  struct Tally {
    Rgb light;
    float least_passed = 1;
    float most_passed = 0;
  };

  std::vector<Sample> Samples(std::span<const Int2> texels, std::span<const int> pattern) const {
    std::vector<Sample> samples;
    samples.reserve(texels.size() * pattern.size());
    const float step = 1 / static_cast<float>(pattern.size());
    for (const Int2 texel : texels) {
      const auto cell = static_cast<uint32_t>(squares_.IndexOf(texel));
      const TexelFlags flags = survey_.flags[texel];
      if (flags.cut) {  // Other points may be on the far side of a wall.
        samples.push_back({squares_[texel].center, cell, 1});
        continue;
      }
      for (int column = 0; column < std::ssize(pattern); ++column) {
        const Vec2 offset = CenterOf({column, pattern[column]}) * step - Vec2{0.5F, 0.5F};
        samples.push_back(
            {flags.flat ? squares_[texel].At(offset)
                        : ShadingPointAt(rays_.GetFrame(), raster_.Locate(texel, CenterOf(texel) + offset)),
             cell, step});
      }
    }
    return samples;
  }

  void Trace(const Lamp& lamp, std::span<const Sample> samples, Grid<Tally>& tallies) {
    for (const Sample& sample : samples) {
      const Arrival arrival = ArrivalFromLamp(rays_.GetFrame(), lamp, sample.point.position);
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
  std::vector<Int2> ShadowEdges(const Grid<Tally>& tallies) const {
    constexpr float kLeastContrast = 0.02F;
    std::vector<Int2> edges;
    for (const Int2 texel : used_) {
      Tally around = tallies[texel];
      if (around.least_passed > around.most_passed || survey_.flags[texel].cut) continue;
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
