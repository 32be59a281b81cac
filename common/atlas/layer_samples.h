#pragma once

// How the samples of a layer are stored and sent. Unlike light, a layer may be negative.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "common/image/grid.h"

namespace bakefarm {

// The top half of a float. Its rounding is far smaller than the noise of what it holds.
class RoughFloat {
 public:
  RoughFloat() = default;
  explicit RoughFloat(float value)
      : bits_(static_cast<uint16_t>((std::bit_cast<uint32_t>(std::clamp(value, -1e37F, 1e37F)) + 0x8000U) >>
                                    16U)) {}

  HOST_DEVICE float Value() const { return std::bit_cast<float>(uint32_t{bits_} << 16U); }

 private:
  uint16_t bits_ = 0;
};

class RoughRgb {
 public:
  RoughRgb() = default;
  explicit RoughRgb(Rgb c) : x_(c.x), y_(c.y), z_(c.z) {}

  HOST_DEVICE Rgb Value() const { return {x_.Value(), y_.Value(), z_.Value()}; }
  bool IsSound() const { return IsFinite(Value()); }

 private:
  RoughFloat x_, y_, z_;
};

// Of one texel. Every layer has as many samples there as the light has.
struct LayerSamples {
  RoughRgb mean;
  RoughFloat variance;  // Of one sample, averaged over the three channels.

  bool IsSound() const { return mean.IsSound() && std::isfinite(variance.Value()); }
};

// The layers of a bounce cache, with those of one texel side by side.
using LayerCache = Grid<RoughRgb>;

inline Rect LayerCacheRect(const Rect& texels, uint32_t layers) {
  const Int2 stretch{static_cast<int>(layers), 1};
  return layers == 0 ? Rect{} : Rect{texels.low * stretch, texels.high * stretch};
}

}  // namespace bakefarm
