#pragma once

#include <cstdint>

#include "common/math/vec.h"

namespace bakefarm {

constexpr uint32_t Hash(uint32_t a, uint32_t b) {
  uint32_t x = a * 0x9e3779b1U + b + 0x7f4a7c15U;
  x = (x ^ (x >> 16U)) * 0x7feb352dU;
  x = (x ^ (x >> 15U)) * 0x846ca68bU;
  return x ^ (x >> 16U);
}

// In [0, 1), from the high bits.
constexpr float ToUnit(uint32_t bits) {
  return static_cast<float>(static_cast<int32_t>(bits >> 8U)) * 0x1p-24F;
}

constexpr uint32_t ReverseBits(uint32_t x) {
  x = x << 24U | (x & 0xff00U) << 8U | (x >> 8U & 0xff00U) | x >> 24U;
  x = (x & 0x0f0f0f0fU) << 4U | (x >> 4U & 0x0f0f0f0fU);
  x = (x & 0x33333333U) << 2U | (x >> 2U & 0x33333333U);
  return (x & 0x55555555U) << 1U | (x >> 1U & 0x55555555U);
}

// One point of an Owen-scrambled Sobol sequence, padded two dimensions at a time (Burley, 2020).
// It has no state: every number is a function of (seed, index, dimension). Any aligned run of 2^k
// indices is stratified in each pair of dimensions.
class SobolPoint {
 public:
  constexpr SobolPoint(uint32_t seed, uint32_t index) : seed_(seed), reversed_index_(ReverseBits(index)) {}

  constexpr Vec2 Pair(uint32_t dimension) const {
    const uint32_t seed = Hash(seed_, dimension);
    const uint32_t index = ReverseBits(Scramble(reversed_index_, seed));
    return {Finish(index, seed * 0x2c1b3c6dU + 1), Finish(Pascal(index), seed * 0x297a2d39U + 2)};
  }
  constexpr float Single(uint32_t dimension) const { return Pair(dimension).x; }

  // Not stratified, and cheaper.
  constexpr float Independent(uint32_t dimension) const {
    return ToUnit(Hash(Hash(seed_, dimension), reversed_index_));
  }

 private:
  // Flips each bit by a hash of the bits below it.
  static constexpr uint32_t Scramble(uint32_t x, uint32_t seed) {
    x += seed;
    x ^= x * 0x6c50b47cU;
    x ^= x * 0xb82f1e52U;
    x ^= x * 0xc7afe638U;
    return x ^ x * 0x8d22f6e6U;
  }
  // The second Sobol dimension's matrix is Pascal's triangle modulo 2, which factors into five shifts.
  static constexpr uint32_t Pascal(uint32_t x) {
    x ^= x >> 16U;
    x ^= x >> 8U & 0x00ff00ffU;
    x ^= x >> 4U & 0x0f0f0f0fU;
    x ^= x >> 2U & 0x33333333U;
    return x ^ (x >> 1U & 0x55555555U);
  }
  static constexpr float Finish(uint32_t digits, uint32_t seed) {
    return ToUnit(ReverseBits(Scramble(digits, seed)));
  }

  uint32_t seed_;
  uint32_t reversed_index_;
};

}  // namespace bakefarm
