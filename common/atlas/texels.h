#pragma once

// What is known about each texel of a block. All light is irradiance / pi.

#include <array>
#include <cstdint>
#include <tuple>
#include <vector>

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

  static auto Fields(auto& self) { return std::tie(self.flags, self.sites, self.key_light); }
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
};

using BlockSums = Grid<TexelSums>;

// How many samples each texel of a block takes in one pass: 0, or a power of two.
using SampleCounts = Grid<uint16_t>;

// The sums of one texel in one pass, packed for the checkpoint.
class PassSums {
 public:
  PassSums() = default;
  explicit PassSums(const TexelSums& sums)
      : direct_(sums.direct),
        indirect_(sums.indirect),
        squares_(sums.squares),
        count_(static_cast<uint16_t>(sums.count)),
        back_share_(ToByte(sums.back_hits / sums.count)),
        aimed_share_(sums.aimed > 0 ? ToByte(sums.aimed / Brightness(sums.direct)) : 0) {}

  // The earlier samples then count for `earlier_weight` of what they did.
  void AddTo(TexelSums& sums, float earlier_weight) const {
    const auto count = static_cast<float>(count_);
    const auto share = [](uint8_t byte) { return static_cast<float>(byte) / 255; };
    sums = {sums.direct * earlier_weight + direct_.Value(),
            sums.indirect * earlier_weight + indirect_.Value(),
            sums.squares * earlier_weight + squares_,
            sums.count * earlier_weight + count,
            sums.back_hits * earlier_weight + count * share(back_share_),
            sums.aimed * earlier_weight + Brightness(direct_.Value()) * share(aimed_share_)};
  }

 private:
  PackedRgb direct_, indirect_;
  float squares_ = 0;
  uint16_t count_ = 0;
  uint8_t back_share_ = 0;
  uint8_t aimed_share_ = 0;
};

// A rough lightmap in which paths end. A texel that cannot be trusted has no value.
using CacheBlock = Grid<PackedRgb>;

struct BounceCache {
  std::vector<Grid<PackedRgb>> pages;

  static auto Fields(auto& self) { return std::tie(self.pages); }
};

// For each patch of a block, the sum of the squared light that has come through each bin of directions.
inline constexpr int kGuideSide = 8;
using GuideTally = std::array<float, size_t{kGuideSide} * kGuideSide>;

struct GatherResult {
  uint64_t rays = 0;
  std::vector<PassSums> texels;    // Row by row, for those that took samples.
  CacheBlock cache;                // From all samples so far. Empty unless asked for.
  std::vector<GuideTally> guides;  // Likewise from all samples so far.

  static auto Fields(auto& self) { return std::tie(self.rays, self.texels, self.cache, self.guides); }
};

inline void Merge(const std::vector<PassSums>& pass, const SampleCounts& counts, float earlier_weight,
                  BlockSums& into) {
  size_t next = 0;
  for (size_t i = 0; i < counts.cells.size(); ++i) {
    if (counts.cells[i] > 0) pass.at(next++).AddTo(into.cells[i], earlier_weight);
  }
}

}  // namespace bakefarm
