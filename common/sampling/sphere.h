#pragma once

#include <cmath>
#include <cstdint>

#include "common/math/vec.h"

namespace bakefarm {

inline constexpr float kSpherePdf = 1 / (4 * kPi);

// Uniform over the unit sphere.
inline Vec3 SampleSphere(Vec2 u) {
  const float z = 1 - 2 * u.x;
  const float radius = std::sqrt(std::max(0.0F, 1 - z * z));
  return {radius * std::cos(2 * kPi * u.y), radius * std::sin(2 * kPi * u.y), z};
}

// One of `count` evenly spread directions, on a Fibonacci spiral. A random `shift` makes them unbiased.
inline Vec3 SpiralDirection(uint32_t index, uint32_t count, Vec2 shift = {0.5F, 0}) {
  constexpr uint32_t kGoldenTurn = 0x9e3779b9U;
  return SampleSphere({(static_cast<float>(index) + shift.x) / static_cast<float>(count),
                       static_cast<float>(index * kGoldenTurn) * 0x1p-32F + shift.y});
}

}  // namespace bakefarm
