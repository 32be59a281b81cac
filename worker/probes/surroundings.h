#pragma once

#include "common/sampling/sphere.h"
#include "worker/trace/visibility.h"

namespace bakefarm {

// What a few rays find around a point in the air.
struct Surroundings {
  // Over half, as there is open air behind a one-sided wall. A solid that stands on a floor may be open
  // below.
  bool IsBuried() const { return dead_share > 0.6F && !sees_sky; }

  float dead_share = 0;  // Of rays that met the dead side of a face.
  float back_share = 0;  // Or the back of any.
  bool sees_sky = false;
  // From the nearest face, along its normal on the point's side.
  float clearance_m = kInfinity;
  Vec3 away;
  // To the nearest dead side, and the way through it.
  float depth_m = kInfinity;
  Vec3 out;
};

template <RayTracer Rays>
Surroundings LookAround(Rays& rays, Vec3 point, uint32_t count) {
  const World& world = rays.GetFrame().GetWorld();
  const float share = 1 / static_cast<float>(count);
  Surroundings found;
  for (uint32_t i = 0; i < count; ++i) {
    Ray ray{point, SpiralDirection(i, count)};
    // Starting a little behind the point finds a face that it lies in.
    const float behind = 16 * ray.Tolerance(1);
    ray.origin = point - ray.direction * behind;
    const Hit hit = rays.Intersect(ray);
    found.sees_sky = found.sees_sky || !hit;
    if (!hit || world.MaterialOf(hit.site.triangle).IsVeil()) continue;
    const Vec3 normal = world.face_normals[hit.site.triangle];
    const float height = (behind - hit.distance) * Dot(ray.direction, normal);
    const bool in_face = hit.distance < 2 * behind;
    const bool dead = !in_face && IsBehindWall(rays, ray, hit);
    if (std::abs(height) < found.clearance_m && hit.distance < 4 * std::abs(height) + 2 * behind) {
      found.clearance_m = std::abs(height);
      found.away = in_face || height > 0 ? normal : -normal;
    }
    if (dead && hit.distance < found.depth_m) {
      found.depth_m = hit.distance;
      found.out = ray.direction;
    }
    found.dead_share += dead ? share : 0;
    found.back_share += hit.back ? share : 0;
  }
  return found;
}

}  // namespace bakefarm
