#pragma once

#include "worker/lights/lights.h"
#include "worker/rays/ray.h"
#include "worker/trace/shading_point.h"

namespace bakefarm {

// The next hit once a ray has passed a veil. A decal lies on its wall, so stepping past the one must not
// step past the other.
template <RayTracer Rays>
HOST_DEVICE Hit BeyondVeil(Rays& rays, const Ray& ray, const Hit& veil) {
  const Hit under = rays.Intersect(ray.Around(veil.distance), Accept::kSolid);
  return under ? under : rays.Intersect(ray.After(veil.distance));
}

// The share of light that the veils along a ray let through, however many there are.
template <RayTracer Rays>
HOST_DEVICE Rgb ThroughVeils(Rays& rays, Ray ray) {
  const World& world = rays.GetFrame().GetWorld();
  Rgb passed{1, 1, 1};
  while (const Hit hit = rays.Intersect(ray)) {
    passed *= Scatter(world, world.MaterialOf(hit.site.triangle), hit.site).passed;
    if (IsBlack(passed)) break;
    ray = ray.After(hit.distance);
  }
  return passed;
}

// `shadow` is what Occluded() said of the ray.
template <RayTracer Rays>
HOST_DEVICE Rgb Transmittance(Rays& rays, const Ray& ray, Shadow shadow) {
  if (shadow == Shadow::kVeiled) return ThroughVeils(rays, ray);
  return Rgb::All(shadow == Shadow::kClear ? 1 : 0);
}

// Light that grazes a face is tested from the smooth surface, or the facets of a round object would
// shadow it in steps. Steeper light is tested from the face itself, where cast shadows really fall.
template <RayTracer Rays>
HOST_DEVICE Ray ShadowRay(Rays& rays, const ShadingPoint& point, const Arrival& arrival) {
  constexpr float kCosGrazing = 0.25F;
  Vec3 origin = point.position;
  const Vec3 lift =
      point.bulge * std::clamp(1 - Dot(point.geometric, arrival.direction) / kCosGrazing, 0.0F, 1.0F);
  // The smooth surface may lie beyond a wall.
  if (Dot(lift, lift) > Square(point.clearance) &&
      rays.Occluded(Ray::Between(origin, origin + lift, point.triangle)) == Shadow::kClear) {
    origin += lift;
  }
  if (arrival.distant) return Ray::From(point.triangle, origin, arrival.direction);
  Ray ray = Ray::Between(origin, arrival.source, point.triangle);
  ray.end = std::max(0.0F, ray.end - ray.Tolerance(ray.end));
  return ray;
}

// The twin of a back that a ray has hit, if it has one. Which of the two a ray finds is down to rounding.
template <RayTracer Rays>
HOST_DEVICE Hit FrontTwin(Rays& rays, const Ray& ray, const Hit& back) {
  if (back.twinless) return {};
  const Hit twin = rays.Intersect(ray.Around(back.distance), Accept::kFronts);
  return twin && AreTwins(rays.GetFrame().GetWorld(), twin.site.triangle, back.site.triangle) ? twin : Hit{};
}

// Whether a hit shows that the ray started inside a solid, or behind a one-sided wall.
template <RayTracer Rays>
bool IsBehindWall(Rays& rays, const Ray& ray, const Hit& hit) {
  return IsDeadSide(rays.GetFrame().GetWorld(), hit) && !FrontTwin(rays, ray, hit);
}

}  // namespace bakefarm
