#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "common/math/vec.h"

namespace bakefarm {

using Rgb = Vec3;  // Linear.

// The plain mean, so that blue light is sampled as carefully as green.
HOST_DEVICE inline float Brightness(Rgb c) { return (c.x + c.y + c.z) * (1.0F / 3); }
HOST_DEVICE inline bool IsBlack(Rgb c) { return MaxComponent(c) <= 0; }

struct Rgba {
  Rgb rgb{1, 1, 1};
  float alpha = 1;

  HOST_DEVICE friend Rgba operator+(Rgba a, Rgba b) { return {a.rgb + b.rgb, a.alpha + b.alpha}; }
  HOST_DEVICE friend Rgba operator-(Rgba a, Rgba b) { return {a.rgb - b.rgb, a.alpha - b.alpha}; }
  HOST_DEVICE friend Rgba operator*(Rgba a, Rgba b) { return {a.rgb * b.rgb, a.alpha * b.alpha}; }
  HOST_DEVICE friend Rgba operator*(Rgba a, float s) { return {a.rgb * s, a.alpha * s}; }
};

inline float SrgbToLinear(float v) {
  return v <= 0.04045F ? v / 12.92F : std::pow((v + 0.055F) / 1.055F, 2.4F);
}
inline float LinearToSrgb(float v) {
  return v <= 0.0031308F ? v * 12.92F : 1.055F * std::pow(v, 1 / 2.4F) - 0.055F;
}
// The linear value of each sRGB byte.
inline std::array<float, 256> SrgbByteTable() noexcept {
  std::array<float, 256> table{};
  for (size_t i = 0; i < table.size(); ++i) table[i] = SrgbToLinear(static_cast<float>(i) / 255);
  return table;
}
inline const std::array<float, 256> kSrgbBytes = SrgbByteTable();

inline uint8_t ToByte(float unit) {
  return static_cast<uint8_t>(std::lround(std::clamp(unit, 0.0F, 1.0F) * 255));
}
inline uint8_t ToSrgbByte(float linear) { return ToByte(LinearToSrgb(linear)); }

// A non-negative colour in 8 bytes, with the range of a float and 13 bits of mantissa; or no colour.
class PackedRgb {
 public:
  PackedRgb() = default;
  explicit PackedRgb(Rgb c) : bits_(kPresent | Pack(c.x) | Pack(c.y) << kBits | Pack(c.z) << (2 * kBits)) {}

  HOST_DEVICE bool HasValue() const { return bits_ != 0; }
  bool IsSound() const { return IsFinite(Value()); }
  HOST_DEVICE Rgb Value() const {
    return {Unpack(bits_), Unpack(bits_ >> kBits), Unpack(bits_ >> (2 * kBits))};
  }

 private:
  static constexpr unsigned kBits = 21;
  static constexpr unsigned kDropped = 31 - kBits;
  static constexpr uint64_t kPresent = uint64_t{1} << 63U;

  static uint64_t Pack(float v) {
    const float kept = v <= 0 ? 0.0F : std::min(std::abs(v), 1e37F);  // NaN stays, so that a check sees it.
    return (std::bit_cast<uint32_t>(kept) + (1U << (kDropped - 1))) >> kDropped;
  }
  HOST_DEVICE static float Unpack(uint64_t bits) {
    return std::bit_cast<float>(static_cast<uint32_t>(bits & ((1U << kBits) - 1)) << kDropped);
  }

  uint64_t bits_ = 0;
};

}  // namespace bakefarm
