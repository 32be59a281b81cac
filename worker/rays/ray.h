#pragma once

#include <concepts>
#include <cstdint>
#include <span>

#include "worker/geometry/surface.h"

namespace bakefarm {

struct Ray {
  Vec3 origin;
  Vec3 direction;  // Unit length.
  float start = 0;
  float end = kInfinity;
  uint32_t viewer = kNone;  // The triangle that it leaves, which decides what it can meet.

  static Ray From(uint32_t viewer, Vec3 origin, Vec3 direction) {
    return {origin, direction, 0, kInfinity, viewer};
  }
  static Ray Between(Vec3 from, Vec3 to, uint32_t viewer = kNone) {
    const float length = Length(to - from);
    return {from, length > 0 ? (to - from) / length : Vec3{0, 1, 0}, 0, length, viewer};
  }
  // How far rounding can move a hit along the ray.
  float Tolerance(float distance) const { return 4e-6F * (distance + MaxComponent(Abs(origin))) + 1e-9F; }
  // The stretch that rounding cannot tell from a hit.
  Ray Around(float distance) const {
    return {origin, direction, std::max(start, distance - Tolerance(distance)),
            distance + Tolerance(distance), viewer};
  }
  // What is left of the ray beyond a hit.
  Ray After(float distance) const { return {origin, direction, distance + Tolerance(distance), end, viewer}; }
};

struct Hit {
  Site site;
  float distance = kInfinity;
  bool back = false;

  explicit operator bool() const { return site.triangle != kNone; }
};

// Which faces stop a ray. The holes of a mask never do.
enum class Accept : uint8_t { kAll, kSolid, kFronts };

enum class Shadow : uint8_t {
  kClear,
  kVeiled,  // Only surfaces that let some light through are in the way.
  kBlocked,
};

inline bool IsCutOut(const World& world, const Material& material, const Site& site) {
  return material.alpha_mode == AlphaMode::kMask && Coverage(world, material, site) == 0;
}

inline bool Stops(const World& world, const Site& site, bool back, Accept accept, uint32_t viewer) {
  if (!world.IsSeenFrom(site.triangle, viewer)) return false;
  const Material& material = world.MaterialOf(site.triangle);
  if (accept == Accept::kSolid) return material.IsSolid();
  return (accept == Accept::kAll || !back) && !IsCutOut(world, material, site);
}

inline Shadow ShadowOf(const World& world, const Site& site, uint32_t viewer) {
  const Material& material = world.MaterialOf(site.triangle);
  if (!world.IsSeenFrom(site.triangle, viewer) || IsCutOut(world, material, site)) return Shadow::kClear;
  return material.IsVeil() ? Shadow::kVeiled : Shadow::kBlocked;
}

// Traces rays in the frame of one tile, for one thread. The forms that take spans are for rays that
// start near one another and run alike.
template <typename T>
concept RayTracer =
    requires(T tracer, Ray ray, std::span<const Ray> rays, std::span<Hit> hits, std::span<Shadow> shadows) {
      { tracer.GetFrame() } -> std::same_as<const Frame&>;
      { tracer.Intersect(ray, Accept::kAll) } -> std::same_as<Hit>;
      { tracer.Occluded(ray) } -> std::same_as<Shadow>;
      tracer.Intersect(rays, hits);
      tracer.Occluded(rays, shadows);
      { tracer.RaysTraced() } -> std::same_as<uint64_t>;
    };

}  // namespace bakefarm
