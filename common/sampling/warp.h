#pragma once

#include <cmath>

#include "common/math/vec.h"

namespace bakefarm {

inline constexpr float kBelowOne = 0x1.fffffep-1F;
constexpr float BelowOne(float u) { return u < kBelowOne ? u : kBelowOne; }

// Uniform over the unit disc. Squares map to compact patches (Shirley and Chiu, 1997).
HOST_DEVICE inline Vec2 SampleDisc(Vec2 u) {
  const float a = 2 * u.x - 1;
  const float b = 2 * u.y - 1;
  const bool wide = std::abs(a) > std::abs(b);
  const float radius = wide ? a : b;
  const float angle = kPi / 4 * (wide ? b : a) / (radius == 0 ? 1 : radius);
  // Within an eighth of a turn these series are good to 4e-7, and far cheaper than the library's.
  const float t = angle * angle;
  const float sine = angle * (1 + t * (-1.0F / 6 + t * (1.0F / 120 - t * (1.0F / 5040))));
  const float cosine = 1 + t * (-0.5F + t * (1.0F / 24 + t * (-1.0F / 720 + t * (1.0F / 40320))));
  return Vec2{wide ? cosine : sine, wide ? sine : cosine} * radius;
}

// About +Z. The density is per steradian.
HOST_DEVICE inline Vec3 SampleCosineHemisphere(Vec2 u) {
  const Vec2 p = SampleDisc(u);
  return {p.x, p.y, std::sqrt(std::max(1e-8F, 1 - Dot(p, p)))};
}
HOST_DEVICE inline float CosineHemispherePdf(float cosine) { return std::max(0.0F, cosine) * (1 / kPi); }

// Uniform over a triangle, as the weights of its corners 1 and 2.
HOST_DEVICE inline Vec2 SampleTriangle(Vec2 u) {
  const float root = std::sqrt(u.x);
  return {root * (1 - u.y), root * u.y};
}

// The share that a sample of density `own` takes when another strategy has density `other` there.
HOST_DEVICE inline float PowerHeuristic(float own, float other) { return 1 / (1 + Square(other / own)); }

}  // namespace bakefarm
