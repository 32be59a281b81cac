#pragma once

#include <array>
#include <cstdint>
#include <tuple>
#include <vector>

#include "common/math/color.h"

namespace bakefarm {

struct PagePoint {
  uint32_t page = 0;
  Vec2 at;  // In texels.
};

// One point of a continuous surface that the lightmaps show in two places.
struct SeamPoint {
  std::array<PagePoint, 2> sides;
  float length_texels = 0;  // Of the stretch of seam that it stands for.
};

// The sum of coefficient * texel should be zero: one side's bilinear read, less the other's.
struct SeamEquation {
  std::array<uint32_t, 8> texels{};
  std::array<float, 8> coefficients{};
  float weight = 0;
};

struct SeamSystem {
  std::vector<Rgb> texels;
  std::vector<SeamEquation> equations;
  // The same texels in other layers, one layer after another. Each gives way as readily as the first does.
  std::vector<Rgb> followers;
  std::vector<uint8_t> free;  // For each texel: 0 if it must not change.

  static auto Fields(auto& self) { return std::tie(self.texels, self.equations, self.followers, self.free); }
};

}  // namespace bakefarm
