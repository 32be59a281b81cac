#pragma once

#include <tuple>

#include "common/atlas/texels.h"
#include "common/image/image_codec.h"

namespace bakefarm {

enum class Denoiser : uint8_t { kOff, kBands, kNetwork };

// Part of a page, with a margin that gives the filters context.
struct FinishWindow {
  Rect output;
  Grid<TexelFlags> flags;
  Grid<PackedRgb> key_light;
  Grid<PackedSums> sums;
  Denoiser denoiser = Denoiser::kOff;

  static auto Fields(auto& self) {
    return std::tie(self.output, self.flags, self.key_light, self.sums, self.denoiser);
  }
};

struct FinishedTexels {
  Image light;
  ByteImage inspection;  // As docs/output.md describes it.

  static auto Fields(auto& self) { return std::tie(self.light, self.inspection); }
};

}  // namespace bakefarm
