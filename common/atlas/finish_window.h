#pragma once

#include <tuple>

#include "common/atlas/texels.h"

namespace bakefarm {

enum class Denoiser : uint8_t { kOff, kQuick, kFull };

// Part of a page, with a margin that gives the filters context.
struct FinishWindow {
  Rect output;
  Grid<TexelFlags> flags;
  Grid<PackedRgb> key_light;
  BlockSums sums;
  Denoiser denoiser = Denoiser::kFull;

  static auto Fields(auto& self) {
    return std::tie(self.output, self.flags, self.key_light, self.sums, self.denoiser);
  }
};

}  // namespace bakefarm
