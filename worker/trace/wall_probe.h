#pragma once

// Short rays that skim a surface, to find the walls that stand on it.

#include "worker/trace/visibility.h"

namespace bakefarm {

struct Anchor {
  Site site;
  uint32_t chart = kNone;
  Vec2 uv;
  Vec3 position;  // Just above the surface.
  Vec3 normal;    // Geometric.
};

inline Anchor AnchorAt(const Frame& frame, const Mapping& mapping, const Site& site) {
  constexpr float kHeightTexels = 0.02F;
  if (site.triangle == kNone) return {};
  const Corners<Vec3> corners = frame.Positions(site.triangle);
  const Vec3 normal = frame.GetWorld().face_normals[site.triangle];
  // Coarse texels must not lift it over low things.
  const float texel_size_m = mapping.TexelSizeM(frame.GetWorld(), site.triangle) *
                             std::min(1.0F, frame.GetWorld().MeshScaleOf(site.triangle));
  const float height = std::max(2 * RoundingError(corners), kHeightTexels * texel_size_m);
  return {site, mapping.charts[site.triangle], mapping.PageUv(site),
          Interpolate(corners, site.weights) + normal * height, normal};
}

// Where the surface bends between the two, the ray runs higher, to clear the ridge. It also runs a little
// past both, as walls on a level's grid often stand exactly on a texel's centre.
inline Ray SkimmingRay(const Anchor& from, const Anchor& to) {
  const Vec3 along = to.position - from.position;
  const float lift = std::max(0.0F, Dot(to.normal - from.normal, along)) / 4;
  const Ray ray = Ray::Between(from.position + from.normal * lift, to.position + to.normal * lift);
  const float overrun = ray.Tolerance(ray.end) + 1e-3F * ray.end;
  return {ray.origin - ray.direction * overrun, ray.direction, 0, ray.end + 2 * overrun, from.site.triangle};
}

// The first solid face between two anchors, apart from the surface that they are on.
template <RayTracer Rays>
Hit WallBetween(Rays& rays, const Mapping& mapping, const Anchor& from, const Anchor& to) {
  for (Ray ray = SkimmingRay(from, to);;) {
    const Hit hit = rays.Intersect(ray, Accept::kSolid);
    if (!hit) return hit;
    const uint32_t chart = mapping.charts[hit.site.triangle];
    if (chart != from.chart && chart != to.chart) return hit;
    ray = ray.After(hit.distance);
  }
}

}  // namespace bakefarm
