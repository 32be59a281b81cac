#pragma once

// What is known about each texel of a block. All light is irradiance / pi.

#include <algorithm>
#include <array>
#include <cstdint>
#include <tuple>
#include <vector>

#include "common/atlas/layer_samples.h"
#include "common/image/grid.h"
#include "common/scene/material.h"

namespace bakefarm {

// A point on a surface. Triangles are numbered instance by instance through the whole scene.
struct Site {
  uint32_t triangle = kNone;
  Vec2 weights;
};

struct TexelFlags {
  bool used : 1 = false;  // Some bilinear read on a triangle reaches it.
  // Its neighbour belongs to the same chart.
  bool chart_right : 1 = false;
  bool chart_down : 1 = false;
  // ... and no wall stands between them.
  bool link_right : 1 = false;
  bool link_down : 1 = false;
  bool cut : 1 = false;  // Other geometry passes through it.
  // Its centre is behind a wall or under furniture. If it is behind a wall, and the surface in front
  // reads it, its site has moved there.
  bool hidden : 1 = false;
  bool flat : 1 = false;  // Its whole square is open, level surface.
};

// Calls `visit(neighbour, linked)` for each of the four neighbours that belongs to the same chart.
template <typename Visit>
void ForEachChartNeighbour(const Grid<TexelFlags>& flags, Int2 texel, Visit visit) {
  const Int2 left = texel - Int2{1, 0};
  const Int2 up = texel - Int2{0, 1};
  const Int2 right = texel + Int2{1, 0};
  const Int2 down = texel + Int2{0, 1};
  if (flags.rect.Contains(left) && flags[left].chart_right) visit(left, flags[left].link_right);
  if (flags.rect.Contains(up) && flags[up].chart_down) visit(up, flags[up].link_down);
  if (flags.rect.Contains(right) && flags[texel].chart_right) visit(right, flags[texel].link_right);
  if (flags.rect.Contains(down) && flags[texel].chart_down) visit(down, flags[texel].link_down);
}

// The part of a block's light and shape that needs no random sampling.
struct Survey {
  Grid<TexelFlags> flags;
  Grid<Site> sites;
  Grid<PackedRgb> key_light;  // Direct light of the suns and key lamps, with antialiased shadows.
  // The direct light that the bounce cache holds, where lights bounce more or less than they show. Empty
  // where it is `key_light`, and TexelSums::direct, themselves.
  Grid<PackedRgb> bouncing_key_light, bouncing_sampled_light;
  // Those two for each light group, if the bake keeps groups apart. The first is then never empty.
  std::vector<Grid<PackedRgb>> bouncing_key_groups, bouncing_sampled_groups;
  std::vector<Image> key_layers;  // As the LayerPlan orders them. An empty one is 0.

  static auto Fields(auto& self) {
    return std::tie(self.flags, self.sites, self.key_light, self.bouncing_key_light,
                    self.bouncing_sampled_light, self.bouncing_key_groups, self.bouncing_sampled_groups,
                    self.key_layers);
  }
};

// Weighted sums over a texel's samples.
struct TexelSums {
  Rgb direct;  // From the sky, emitters and the lamps that are not key lamps.
  Rgb indirect;
  float squares = 0;  // Of the brightness of both together.
  float count = 0;
  float back_hits = 0;  // Rays that first met the back of a face.
  float aimed = 0;      // The brightness that was found by sampling lights, not by bouncing.

  Rgb Mean() const { return count == 0 ? Rgb{} : (direct + indirect) / count; }
  float MeanSquare() const { return count == 0 ? 0 : squares / count; }
  // Of its brightness, were the samples independent.
  float VarianceOfMean() const {
    return count > 1 ? std::max(0.0F, MeanSquare() - Square(Brightness(Mean()))) / (count - 1) : 0;
  }
  // The standard error of the mean, relative to all the light that the texel has.
  float Noise(Rgb key_light) const {
    return std::min(1.0F, std::sqrt(VarianceOfMean()) / (Brightness(Mean() + key_light) + 1e-30F));
  }

  TexelSums& operator+=(const TexelSums& o) {
    return *this = {direct + o.direct, indirect + o.indirect,   squares + o.squares,
                    count + o.count,   back_hits + o.back_hits, aimed + o.aimed};
  }
  TexelSums operator*(float weight) const {
    return {direct * weight, indirect * weight,  squares * weight,
            count * weight,  back_hits * weight, aimed * weight};
  }
};

using BlockSums = Grid<TexelSums>;

// How many samples each texel of a block takes in one pass: 0, or a power of two.
using SampleCounts = Grid<uint16_t>;

// A texel's sums, packed to be stored and sent.
class PackedSums {
 public:
  PackedSums() = default;
  explicit PackedSums(const TexelSums& sums) {
    if (sums.count == 0) return;
    direct_ = PackedRgb(sums.direct / sums.count);
    indirect_ = PackedRgb(sums.indirect / sums.count);
    mean_square_ = std::min(sums.MeanSquare(), 1e30F);
    quarter_count_ = static_cast<uint16_t>(std::min(4 * sums.count + 0.5F, 65535.0F));
    back_share_ = ToByte(sums.back_hits / sums.count);
    aimed_share_ = sums.aimed > 0 ? ToByte(sums.aimed / Brightness(sums.direct)) : 0;
  }

  TexelSums Unpacked() const {
    const float count = static_cast<float>(quarter_count_) / 4;
    const auto share = [](uint8_t byte) { return static_cast<float>(byte) / 255; };
    const Rgb direct = direct_.Value() * count;
    return {direct, indirect_.Value() * count,  mean_square_ * count,
            count,  count * share(back_share_), Brightness(direct) * share(aimed_share_)};
  }
  bool IsSound() const { return direct_.IsSound() && indirect_.IsSound() && std::isfinite(mean_square_); }

 private:
  PackedRgb direct_, indirect_;  // Means, so that rounding the count does not change them.
  float mean_square_ = 0;
  uint16_t quarter_count_ = 0;
  uint8_t back_share_ = 0;
  uint8_t aimed_share_ = 0;
};

inline BlockSums Unpacked(const Grid<PackedSums>& packed) {
  BlockSums sums(packed.rect);
  std::ranges::transform(packed.cells, sums.cells.begin(), &PackedSums::Unpacked);
  return sums;
}

// A rough lightmap in which paths end. A texel that cannot be trusted has no value.
using CacheBlock = Grid<PackedRgb>;

// The bounce cache of one tile.
struct TileCache {
  uint32_t first_page = 0;
  std::vector<CacheBlock> pages;
  std::vector<LayerCache> layers;  // For each page, or for none.

  static auto Fields(auto& self) { return std::tie(self.first_page, self.pages, self.layers); }
};

inline constexpr size_t kMostCachedTiles = 12;  // That one task reads.

// For each patch of a block, the sum of the squared light that has come through each bin of directions.
inline constexpr int kGuideSide = 8;
using GuideTally = std::array<float, size_t{kGuideSide} * kGuideSide>;

// What a block's samples have shown so far.
struct BlockLight {
  // Sums over the texels that have samples, so that the coordinator need not look at them.
  struct Summary {
    float texels = 0;
    float samples = 0;
    float rays = 0, new_samples = 0;  // Of the last pass.
    float wanted_samples = 0;         // By its goal, were there no most.
    float noise = 0;                  // Of their relative standard errors.
    // Of those that are noisy: the share of their sampled light that first bounces found directly.
    float noisy_texels = 0, sky_shares = 0;
    float brightest = 0;  // Not a sum.

    Summary& operator+=(const Summary& o) {
      return *this = {texels + o.texels,
                      samples + o.samples,
                      rays + o.rays,
                      new_samples + o.new_samples,
                      wanted_samples + o.wanted_samples,
                      noise + o.noise,
                      noisy_texels + o.noisy_texels,
                      sky_shares + o.sky_shares,
                      std::max(brightest, o.brightest)};
    }
  };

  Summary summary;
  std::vector<float> levels;  // The brightness of some of the lit texels.
  Grid<PackedSums> sums;
  CacheBlock cache;  // Empty unless asked for.
  std::vector<GuideTally> guides;
  std::vector<Grid<LayerSamples>> layers;
  LayerCache layer_cache;

  static auto Fields(auto& self) {
    return std::tie(self.summary, self.levels, self.sums, self.cache, self.guides, self.layers,
                    self.layer_cache);
  }
};

}  // namespace bakefarm
