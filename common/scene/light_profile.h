#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "common/math/vec.h"

namespace bakefarm {

// How angles name directions. The numbers are those of IES LM-63.
enum class Photometry : uint8_t { kTypeC = 1, kTypeB = 2, kTypeA = 3 };

// A luminaire's measured intensity in each direction.
struct LightProfile {
  Photometry photometry = Photometry::kTypeC;
  float peak_cd = 0;
  std::vector<float> vertical_deg, horizontal_deg;  // Neither is empty, and neither falls.
  std::vector<float> shares;                        // Of the peak. Vertical angles run fastest.

  // The share of the peak that leaves along a unit vector. As in EXT_lights_ies, angle (0, 0) is -Z and
  // X/Z is the vertical plane.
  HOST_DEVICE float Toward(Vec3 direction) const;

  static auto Fields(auto& self) {
    return std::tie(self.photometry, self.peak_cd, self.vertical_deg, self.horizontal_deg, self.shares);
  }
};

namespace photometric {

struct AngleSpan {
  size_t low = 0, high = 0;
  float fraction = 0;
};

// `angle` must be within the list. A GPU cannot call the algorithms of std::ranges.
HOST_DEVICE inline AngleSpan SpanOf(std::span<const float> angles, float angle) {
  const size_t high = std::lower_bound(angles.begin(), angles.end(), angle) - angles.begin();  // NOLINT
  if (high == 0) return {};
  return {high - 1, high, (angle - angles[high - 1]) / (angles[high] - angles[high - 1])};
}

// A file lists only the part of the circle that the luminaire's symmetry does not repeat.
HOST_DEVICE inline AngleSpan SpanRoundAxis(std::span<const float> angles, float angle) {
  const float first = angles.front();
  const float width = angles.back() - first;
  float past = angle - first - 360 * std::floor((angle - first) / 360);
  if (width <= 180) past = std::min(past, 360 - past);
  if (width <= 90) past = std::min(past, 180 - past);
  if (width > 180 && past > width) return {angles.size() - 1, 0, (past - width) / (360 - width)};
  return SpanOf(angles, std::min(first + past, angles.back()));
}

// Degrees, horizontal and then vertical.
HOST_DEVICE inline Vec2 AnglesOf(Photometry photometry, Vec3 d) {
  constexpr float kDegrees = 180 / kPi;
  if (photometry == Photometry::kTypeC) {
    return Vec2{std::atan2(d.y, d.x), std::atan2(std::hypot(d.x, d.y), -d.z)} * kDegrees;
  }
  if (photometry == Photometry::kTypeB) {
    return Vec2{std::atan2(-d.y, std::hypot(d.x, d.z)), std::atan2(d.x, -d.z)} * kDegrees;
  }
  return Vec2{std::atan2(-d.y, -d.z), std::atan2(d.x, std::hypot(d.y, d.z))} * kDegrees;
}

}  // namespace photometric

HOST_DEVICE inline float LightProfile::Toward(Vec3 direction) const {
  using namespace photometric;
  const auto holds = [](std::span<const float> angles, float angle) {
    return angle >= angles.front() && angle <= angles.back();
  };
  const Vec2 angles = AnglesOf(photometry, direction);
  const float vertical = std::min(angles.y, 180.0F);
  const float lateral = horizontal_deg.front() == 0 ? std::abs(angles.x) : angles.x;
  const bool round = photometry == Photometry::kTypeC;
  if (!holds(vertical_deg, vertical) || (!round && !holds(horizontal_deg, lateral))) return 0;

  const AngleSpan across = round ? SpanRoundAxis(horizontal_deg, angles.x) : SpanOf(horizontal_deg, lateral);
  const AngleSpan down = SpanOf(vertical_deg, vertical);
  const auto in_plane = [&](size_t plane) {
    const size_t start = plane * vertical_deg.size();
    return Lerp(shares[start + down.low], shares[start + down.high], down.fraction);
  };
  return Lerp(in_plane(across.low), in_plane(across.high), across.fraction);
}

}  // namespace bakefarm
