#include "common/texture/shared_scale.h"

#include <algorithm>
#include <bit>

namespace bakefarm {
namespace {

uint32_t Rgb9e5Of(Rgb color) {
  constexpr float kLargest = 65408;
  color = Min(Max(color, {}), Rgb::All(kLargest));
  // Half a step is added first, as rounding may carry into the next power of two.
  const uint32_t float_exponent = (std::bit_cast<uint32_t>(MaxComponent(color)) + (1U << 14U)) >> 23U;
  const uint32_t exponent = std::max(float_exponent, 111U) - 111;
  const auto steps_per_unit = std::bit_cast<float>((127 + 24 - exponent) << 23U);
  const auto mantissas = (color * steps_per_unit + Rgb::All(0.5F)).As<uint32_t>();
  return mantissas.x | mantissas.y << 9U | mantissas.z << 18U | exponent << 27U;
}

// Finds the byte for a value by comparing, which is several times as fast as a power.
class ByteSteps {
 public:
  // `limit(byte)` is the largest value that gets that byte.
  explicit ByteSteps(auto limit) {
    for (size_t byte = 0; byte < limits_.size(); ++byte) limits_[byte] = limit(static_cast<float>(byte));
  }

  float Limit(uint8_t byte) const { return limits_[byte]; }
  uint8_t ByteOf(float value) const {
    unsigned byte = 0;
    for (unsigned step = 128; step > 0; step /= 2) byte += limits_[byte + step - 1] < value ? step : 0;
    return byte;
  }

 private:
  std::array<float, 256> limits_{};
};

}  // namespace

std::string PackRgb9e5(std::span<const Rgb> colors) {
  std::string bytes;
  bytes.reserve(4 * colors.size());
  for (const Rgb color : colors) bytes.append(std::bit_cast<std::array<char, 4>>(Rgb9e5Of(color)).data(), 4);
  return bytes;
}

float RgbmRange(const MipLevel& page) {
  float brightest = 0x1p-24F;
  page.used.rect.ForEach([&](Int2 p) {
    if (page.used[p] != 0) brightest = std::max(brightest, MaxComponent(page.light[p]));
  });
  return std::exp2(std::ceil(std::log2(brightest)));
}

ByteImage PackRgbm(const Image& light, float range) {
  const ByteSteps multipliers([&](float byte) { return std::pow(byte / 255, 2.2F) * range; });
  const ByteSteps srgb([](float byte) { return SrgbToLinear((byte + 0.5F) / 255); });
  ByteImage packed(light.rect);
  std::ranges::transform(light.cells, packed.cells.begin(), [&](Rgb color) {
    const uint8_t alpha = std::max<uint8_t>(multipliers.ByteOf(MaxComponent(color)), 1);
    const Rgb rest = color / multipliers.Limit(alpha);
    return Rgba8{srgb.ByteOf(rest.x), srgb.ByteOf(rest.y), srgb.ByteOf(rest.z), alpha};
  });
  return packed;
}

}  // namespace bakefarm
