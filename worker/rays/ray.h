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

  HOST_DEVICE static Ray From(uint32_t viewer, Vec3 origin, Vec3 direction) {
    return {origin, direction, 0, kInfinity, viewer};
  }
  HOST_DEVICE static Ray Between(Vec3 from, Vec3 to, uint32_t viewer = kNone) {
    const float length = Length(to - from);
    return {from, length > 0 ? (to - from) / length : Vec3{0, 1, 0}, 0, length, viewer};
  }
  // How far rounding can move a hit along the ray.
  HOST_DEVICE float Tolerance(float distance) const {
    return 4e-6F * (distance + MaxComponent(Abs(origin))) + 1e-9F;
  }
  // The stretch that rounding cannot tell from a hit.
  HOST_DEVICE Ray Around(float distance) const {
    return {origin, direction, std::max(start, distance - Tolerance(distance)),
            distance + Tolerance(distance), viewer};
  }
  // What is left of the ray beyond a hit.
  HOST_DEVICE Ray After(float distance) const {
    return {origin, direction, distance + Tolerance(distance), end, viewer};
  }
};

struct Hit {
  Site site;
  float distance = kInfinity;
  bool back = false;
  bool twinless = false;  // It is known that FrontTwin() would find none.

  HOST_DEVICE explicit operator bool() const { return site.triangle != kNone; }
};

// Which faces stop a ray. The holes of a mask never do.
enum class Accept : uint8_t { kAll, kSolid, kFronts };

enum class Shadow : uint8_t {
  kClear,
  kVeiled,  // Only surfaces that let some light through are in the way.
  kBlocked,
};

// Whether a hit is on the dead side of a face, which blocks light and gives none.
HOST_DEVICE inline bool IsDeadSide(const World& world, const Hit& hit) {
  return hit.back && !world.MaterialOf(hit.site.triangle).double_sided;
}

// Whether two faces at one place lie back to back. Artists make two-sided walls like this.
HOST_DEVICE inline bool AreTwins(const World& world, uint32_t a, uint32_t b) {
  return Dot(world.face_normals[a], world.face_normals[b]) < -0.999F;
}

HOST_DEVICE inline bool IsCutOut(const World& world, const Material& material, const Site& site) {
  return material.alpha_mode == AlphaMode::kMask && Coverage(world, material, site) == 0;
}

HOST_DEVICE inline bool Stops(const World& world, const Site& site, bool back, Accept accept,
                              uint32_t viewer) {
  if (!world.IsSeenFrom(site.triangle, viewer)) return false;
  const Material& material = world.MaterialOf(site.triangle);
  if (accept == Accept::kSolid) return world.IsSolid(site.triangle);
  return (accept == Accept::kAll || !back) && !IsCutOut(world, material, site);
}

HOST_DEVICE inline Shadow ShadowOf(const World& world, const Site& site, uint32_t viewer) {
  const Material& material = world.MaterialOf(site.triangle);
  if (!world.IsSeenFrom(site.triangle, viewer) || IsCutOut(world, material, site)) return Shadow::kClear;
  return material.IsVeil() ? Shadow::kVeiled : Shadow::kBlocked;
}

// Traces rays in the frame of one tile, for one thread.
template <typename T>
concept RayTracer = requires(T tracer, Ray ray) {
  { tracer.GetFrame() } -> std::same_as<const Frame&>;
  { tracer.Intersect(ray, Accept::kAll) } -> std::same_as<Hit>;
  { tracer.Occluded(ray) } -> std::same_as<Shadow>;
};

}  // namespace bakefarm
