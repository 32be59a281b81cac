#pragma once

#include <cstdint>

#include "common/math/vec.h"

namespace bakefarm {

// Interleaves two 16-bit numbers, so that aligned squares have consecutive codes.
constexpr uint32_t Morton(uint32_t x, uint32_t y) {
  const auto spread = [](uint32_t v) {
    v = (v | v << 8U) & 0x00ff00ffU;
    v = (v | v << 4U) & 0x0f0f0f0fU;
    v = (v | v << 2U) & 0x33333333U;
    return (v | v << 1U) & 0x55555555U;
  };
  return spread(x) | spread(y) << 1U;
}

constexpr Int2 FromMorton(uint32_t code) {
  const auto compact = [](uint32_t v) {
    v &= 0x55555555U;
    v = (v | v >> 1U) & 0x33333333U;
    v = (v | v >> 2U) & 0x0f0f0f0fU;
    v = (v | v >> 4U) & 0x00ff00ffU;
    return static_cast<int>((v | v >> 8U) & 0xffffU);
  };
  return {compact(code), compact(code >> 1U)};
}

}  // namespace bakefarm
