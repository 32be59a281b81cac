#pragma once

#include "worker/geometry/world.h"

namespace bakefarm {

// Light that arrives at a point from one direction, if nothing is in the way.
struct Arrival {
  Vec3 direction;
  Vec3 source;  // Where it comes from. Unused if that is infinitely far.
  bool distant = true;
  Rgb irradiance;        // On a surface that faces it, divided by the probability of the sample.
  float pdf_per_sr = 0;  // 0 for a source that no bounce can hit.
  uint32_t group = kOtherGroup;
};

// The range and cone of KHR_lights_punctual. `toward` is the unit vector to the lamp.
HOST_DEVICE inline float LampWindow(const Lamp& lamp, Vec3 toward, float distance_squared) {
  const float in_range = std::max(0.0F, 1 - Square(distance_squared / Square(lamp.range_m)));
  if (lamp.kind != LampKind::kSpot) return in_range;
  const float inside =
      (-Dot(toward, lamp.direction) - lamp.cos_outer) / std::max(1e-3F, lamp.cos_inner - lamp.cos_outer);
  return in_range * Square(std::clamp(inside, 0.0F, 1.0F));
}

// As if the lamp had no size, profile or image.
HOST_DEVICE inline Arrival ArrivalFromCenter(const Frame& frame, const Lamp& lamp, Vec3 point) {
  if (lamp.kind == LampKind::kSun) return {.direction = -lamp.direction, .irradiance = lamp.intensity};
  const Vec3 source = frame.FromWorld(lamp.position);
  const float distance_squared = std::max(Dot(source - point, source - point), 1e-12F);
  const Vec3 direction = (source - point) / std::sqrt(distance_squared);
  return {direction, source, false,
          lamp.intensity * (LampWindow(lamp, direction, distance_squared) / distance_squared)};
}

}  // namespace bakefarm
