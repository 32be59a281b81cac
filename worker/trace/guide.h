#pragma once

// Learns where light comes from, so that first bounces go there more often. It works on the unit square
// that cosine sampling maps to the hemisphere, so a uniform guide changes nothing.

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "common/atlas/patches.h"

namespace bakefarm {

// The texels that share a guide. Smaller patches have too few samples to learn from.
inline Patches GuidePatches(const Grid<TexelFlags>& flags) { return {flags, 16, 16}; }

class Guide {
 public:
  HOST_DEVICE static int BinOf(Vec2 u) {
    return static_cast<int>(u.y * kGuideSide) * kGuideSide + static_cast<int>(u.x * kGuideSide);
  }

  // None if the light is so even that a guide would add more noise than it took away.
  static std::optional<Guide> From(const GuideTally& tally);

  // Moves a uniform sample, and returns one over its density.
  HOST_DEVICE float Warp(Vec2& u) const {
    const auto [row, row_weight] = rows_.Choose(u.y);
    const auto [column, column_weight] = columns_[row].Choose(u.x);
    u = (Int2{column, row}.As<float>() + u) * (1.0F / kGuideSide);
    return row_weight * column_weight * (1.0F / Square(kGuideSide));
  }

 private:
  struct Bins {
    std::array<float, kGuideSide> starts{}, weights{};  // A weight is one over a probability.

    // Returns the total.
    float Set(std::span<const float> densities);
    // Returns a bin and its weight, and rescales `u` to its place within the bin.
    HOST_DEVICE std::pair<int, float> Choose(float& u) const {
      int bin = 0;
      for (int step = kGuideSide / 2; step > 0; step /= 2) {
        bin += step * static_cast<int>(starts[bin + step] <= u);
      }
      u = std::min((u - starts[bin]) * weights[bin], 0.99999F);
      return {bin, weights[bin]};
    }
  };

  explicit Guide(const GuideTally& tally);

  Bins rows_;
  std::array<Bins, kGuideSide> columns_;
};

}  // namespace bakefarm
