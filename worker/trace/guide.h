#pragma once

// Learns where light comes from, so that first bounces go there more often. It works on the unit square
// that cosine sampling maps to the hemisphere, so a uniform guide changes nothing.

#include <array>
#include <cstdint>
#include <optional>
#include <utility>

#include "common/atlas/patches.h"

namespace bakefarm {

// The texels that share a guide. Smaller patches have too few samples to learn from.
inline Patches GuidePatches(const Grid<TexelFlags>& flags) { return {flags, 16, 16}; }

class Guide {
 public:
  struct Sample {
    Vec2 u;
    float weight = 1;  // One over its density.
  };

  static int BinOf(Vec2 u) {
    return static_cast<int>(u.y * kGuideSide) * kGuideSide + static_cast<int>(u.x * kGuideSide);
  }

  // None if the light is so even that a guide would add more noise than it took away.
  static std::optional<Guide> From(const GuideTally& tally);

  Sample Warp(Vec2 u) const {
    const auto [row, row_share] = Choose(rows_, u.y);
    const auto [column, column_share] = Choose(columns_[row], u.x);
    return {(Int2{column, row}.As<float>() + u) * (1.0F / kGuideSide),
            1 / (row_share * column_share * kGuideSide * kGuideSide)};
  }

 private:
  using Cdf = std::array<float, kGuideSide + 1>;

  explicit Guide(const GuideTally& tally);

  // Returns a bin and its probability, and rescales `u` to its place within the bin.
  static std::pair<int, float> Choose(const Cdf& cdf, float& u) {
    int bin = 0;
    for (int i = 1; i < kGuideSide; ++i) bin += static_cast<int>(cdf[i] <= u);
    const float share = cdf[bin + 1] - cdf[bin];
    u = std::min((u - cdf[bin]) / share, 0.99999F);
    return {bin, share};
  }

  Cdf rows_{};
  std::array<Cdf, kGuideSide> columns_{};
};

}  // namespace bakefarm
