#pragma once

// The light that one lamp sends to a point.

#include "common/sampling/warp.h"
#include "worker/geometry/surface.h"
#include "worker/lights/arrival.h"

namespace bakefarm {

// Nearer to a panel than this many of its half diagonals, equal areas of it give very unequal light.
inline constexpr float kNearPanel = 4;

// `at` runs from -1 to 1 across the image, and upward.
HOST_DEVICE inline Rgb LampImage(const World& world, const Lamp& lamp, Vec2 at) {
  if (lamp.image == kNone) return {1, 1, 1};
  const Wrap wrap = lamp.kind == LampKind::kSun ? Wrap::kRepeat : Wrap::kClamp;
  return ImageColor(world, {.image = lamp.image, .wrap_u = wrap, .wrap_v = wrap},
                    Vec2{1 + at.x, 1 - at.y} * 0.5F);
}

// Spreads light from one direction evenly over a cone, so that a surface that faces it gets as much.
// `depth` is 1 less the cosine of the cone's half angle.
HOST_DEVICE inline void SpreadOverCone(Arrival& arrival, float depth, Vec2 u) {
  const Vec2 disc = SampleDisc(u);
  const float z = 1 - Dot(disc, disc) * depth;
  const Vec2 aside = disc * std::sqrt(depth * (1 + z));
  arrival.direction = Basis::About(arrival.direction).ToWorld({aside.x, aside.y, z});
  arrival.irradiance = arrival.irradiance * (2 / (2 - depth));
}

// The ray ends on the sphere, so a bulb's mesh inside it casts no shadow.
HOST_DEVICE inline void SpreadOverSphere(Arrival& arrival, Vec3 point, float radius, Vec2 u) {
  const Vec3 to_center = arrival.source - point;
  const float sin_squared = Square(radius) / std::max(Dot(to_center, to_center), 1e-12F);
  const float outside = std::min(sin_squared, 1.0F);  // A point inside is lit as one on the surface is.
  SpreadOverCone(arrival, outside / (1 + std::sqrt(1 - outside)), u);
  if (sin_squared > 1) arrival.irradiance = arrival.irradiance / sin_squared;
  const float along = Dot(to_center, arrival.direction);
  const Vec3 miss = to_center - arrival.direction * along;
  const float half_chord = std::sqrt(std::max(0.0F, Square(radius) - Dot(miss, miss)));
  arrival.source = point + arrival.direction * std::max(0.0F, along - half_chord);
}

struct RectangleSample {
  Vec2 at;
  float solid_angle_sr = 0;
};

// Uniform over the solid angle of a rectangle that lies `depth` from the origin (Ureña and others, 2013).
HOST_DEVICE inline RectangleSample SampleSolidAngle(Vector2<double> low, Vector2<double> high, double depth,
                                                    Vec2 u) {
  const auto sine = [](double side, double across) {
    return side / std::sqrt(side * side + across * across);
  };
  const std::array<double, 4> edges = {-sine(low.y, depth), sine(high.x, depth), sine(high.y, depth),
                                       -sine(low.x, depth)};
  const auto corner = [&](int i) { return std::acos(-edges[i] * edges[(i + 1) % 4]); };
  const double start = 2 * std::numbers::pi - corner(2) - corner(3);
  const double solid_angle = corner(0) + corner(1) - start;
  const auto tangent = [](double of_sine) {
    return of_sine / std::sqrt(std::max(1 - of_sine * of_sine, 1e-24));
  };

  const double swept = start + u.x * solid_angle;
  const double f = (std::cos(swept) * edges[0] - edges[2]) /
                   std::copysign(std::max(std::abs(std::sin(swept)), 1e-24), std::sin(swept));
  const double sine_x = std::copysign(1 / std::sqrt(f * f + edges[0] * edges[0] + 1e-24), f);
  const double x = std::clamp(depth * tangent(sine_x), low.x, high.x);
  const double reach = std::sqrt(x * x + depth * depth);
  const double y =
      std::clamp(reach * tangent(Lerp(sine(low.y, reach), sine(high.y, reach), u.y)), low.y, high.y);
  return {Vector2<double>{x, y}.As<float>(), static_cast<float>(std::max(solid_angle, 0.0))};
}

// A rectangle or disc glows evenly, on one side.
HOST_DEVICE inline Arrival ArrivalFromPanel(const Frame& frame, const Lamp& lamp, Vec3 point, Vec2 u) {
  const Basis axes = lamp.Axes();
  const Vec3 center = frame.FromWorld(lamp.position);
  const Vec3 to_center = axes.ToLocal(center - point);
  const Vec2 half = lamp.half_size_m;
  // A panel that is flush with a ceiling must not be behind it.
  const float clearance = 4e-6F * (MaxComponent(Abs(center)) + Length(half));
  if (to_center.z <= clearance) return {};

  const bool disc = lamp.kind == LampKind::kDisc;
  const Vec2 middle{to_center.x, to_center.y};
  Vec2 at;  // From -1 to 1.
  float falloff = 0;
  if (Dot(to_center, to_center) < Square(kNearPanel) * Dot(half, half)) {
    const RectangleSample sample =
        SampleSolidAngle((middle - half).As<double>(), (middle + half).As<double>(), to_center.z, u);
    at = (sample.at - middle) / half;
    if (disc && Dot(at, at) > 1) return {};
    falloff = sample.solid_angle_sr / ((disc ? kPi : 4) * half.x * half.y);
  } else {
    at = disc ? SampleDisc(u) : u * 2 - Vec2{1, 1};
    const float distance = Length(to_center + Vec3{at.x * half.x, at.y * half.y, 0});
    falloff = to_center.z / distance / Square(distance);
  }
  const Vec3 to_source = axes.ToWorld(to_center + Vec3{at.x * half.x, at.y * half.y, 0});
  const Vec3 direction = Normalize(to_source);
  // Its image reads the right way round from the lit side.
  return {direction, point + to_source + lamp.direction * clearance, false,
          lamp.intensity * LampImage(frame.GetWorld(), lamp, {-at.x, at.y}) *
              (falloff * LampWindow(lamp, direction, Dot(to_source, to_source)))};
}

// Where a point is in the image that a sun or spot projects. A spot's image just holds its cone.
HOST_DEVICE inline Vec2 Projected(const Frame& frame, const Lamp& lamp, Vec3 point) {
  constexpr float kCosWidest = 0.02F;
  const Vec3 local = lamp.Axes().ToLocal(point - frame.FromWorld(lamp.position));
  if (lamp.kind == LampKind::kSun) return Vec2{local.x, local.y} / lamp.half_size_m;
  const float cosine = std::max(lamp.cos_outer, kCosWidest);
  return Vec2{local.x, local.y} * (cosine / std::max(-local.z * std::sqrt(1 - Square(cosine)), 1e-12F));
}

[[gnu::noinline]] HOST_DEVICE inline Arrival ArrivalFromShapedLamp(const Frame& frame, const Lamp& lamp,
                                                                   Vec3 point, Vec2 u) {
  if (lamp.IsPanel()) return ArrivalFromPanel(frame, lamp, point, u);
  const World& world = frame.GetWorld();
  Arrival arrival = ArrivalFromCenter(frame, lamp, point);
  if (IsBlack(arrival.irradiance)) return arrival;
  if (lamp.profile != kNone) {
    arrival.irradiance =
        arrival.irradiance * world.profiles[lamp.profile].Toward(lamp.Axes().ToLocal(-arrival.direction));
  }
  if (lamp.image != kNone) arrival.irradiance *= LampImage(world, lamp, Projected(frame, lamp, point));
  if (lamp.radius == 0) return arrival;
  if (arrival.distant) {
    SpreadOverCone(arrival, 2 * Square(std::sin(lamp.radius / 2)), u);
  } else {
    SpreadOverSphere(arrival, point, lamp.radius, u);
  }
  return arrival;
}

// `u` chooses a point of the lamp, if it has a size. Its shares are not applied.
HOST_DEVICE inline Arrival ArrivalFromLamp(const Frame& frame, const Lamp& lamp, Vec3 point,
                                           Vec2 u = {0.5F, 0.5F}) {
  const bool plain = !lamp.HasSize() && lamp.profile == kNone && lamp.image == kNone;
  return plain ? ArrivalFromCenter(frame, lamp, point) : ArrivalFromShapedLamp(frame, lamp, point, u);
}

}  // namespace bakefarm
