#pragma once

#include <cstdint>
#include <vector>

#include "worker/geometry/surface.h"
#include "worker/lights/light_tree.h"
#include "worker/lights/sky.h"

namespace bakefarm {

// With no more point and spot lights than this, each is evaluated at every texel, free of noise.
inline constexpr size_t kMostKeyLamps = 8;

struct Lights {
  Lights(const Scene& scene, const World& world);

  // The tree is built in the frame of tile 0.
  static Vec3 ToTreeFrame(const Frame& frame, Vec3 p) {
    return p - frame.OriginOf(frame.GetWorld().tiles[0].cell);
  }

  std::vector<Lamp> key_lamps;  // Suns, and the other lamps if they are few.
  // The tree numbers its lamps first, then its emissive triangles.
  std::vector<Lamp> tree_lamps;
  std::vector<uint32_t> emitters;
  std::vector<uint32_t> light_of_triangle;  // Empty if no material emits.
  LightTree tree;
  Sky sky;
};

// Light that arrives at a point from one direction, if nothing is in the way.
struct Arrival {
  Vec3 direction;
  Vec3 source;  // Where it comes from. Unused if that is infinitely far.
  bool distant = true;
  Rgb irradiance;        // On a surface that faces it, divided by the probability of the sample.
  float pdf_per_sr = 0;  // 0 for a lamp, which no bounce can hit.
};

// By the formulas of KHR_lights_punctual.
inline Arrival ArrivalFromLamp(const Frame& frame, const Lamp& lamp, Vec3 point) {
  if (lamp.kind == LampKind::kSun) return {.direction = -lamp.direction, .irradiance = lamp.intensity};
  const Vec3 source = frame.FromWorld(lamp.position);
  const float distance_squared = std::max(Dot(source - point, source - point), 1e-12F);
  const Vec3 direction = (source - point) / std::sqrt(distance_squared);
  float falloff = std::max(0.0F, 1 - Square(distance_squared / Square(lamp.range_m))) / distance_squared;
  if (lamp.kind == LampKind::kSpot) {
    const float inside =
        (-Dot(direction, lamp.direction) - lamp.cos_outer) / std::max(1e-3F, lamp.cos_inner - lamp.cos_outer);
    falloff *= Square(std::clamp(inside, 0.0F, 1.0F));
  }
  return {direction, source, false, lamp.intensity * falloff};
}

// Of a uniform point on a triangle, seen from `distance` along `direction`.
inline float TrianglePdfPerSr(const Corners<Vec3>& corners, Vec3 direction, float distance) {
  return 2 * Square(distance) / std::abs(Dot(AreaNormal(corners), direction));
}

inline Arrival SampleEmitter(const Frame& frame, uint32_t triangle, Vec3 point, Vec2 u) {
  const World& world = frame.GetWorld();
  const Site site{triangle, SampleTriangle(u)};
  const Corners<Vec3> corners = frame.Positions(triangle);
  const Vec3 source = Interpolate(corners, site.weights);
  const Vec3 normal = world.face_normals[triangle];
  const float height = Dot(normal, point - source);
  const float clearance = RoundingError(corners);
  const Material& material = world.MaterialOf(triangle);
  if ((material.double_sided ? std::abs(height) : height) <= 2 * clearance) return {};
  const float distance = Length(source - point);
  const Vec3 direction = (source - point) / distance;
  const float pdf = TrianglePdfPerSr(corners, direction, distance);
  return {direction, source + normal * std::copysign(clearance, height), false,
          Emission(world, material, site) / pdf, pdf};
}

// One sample of the lamps and emitters in the tree.
inline Arrival SampleTree(const Frame& frame, const Lights& lights, Vec3 point, Vec3 normal, Vec2 u,
                          float u_choice) {
  const LightTree::Choice choice = lights.tree.Sample(Lights::ToTreeFrame(frame, point), normal, u_choice);
  if (choice.light == kNone) return {};
  Arrival arrival =
      choice.light < lights.tree_lamps.size()
          ? ArrivalFromLamp(frame, lights.tree_lamps[choice.light], point)
          : SampleEmitter(frame, lights.emitters[choice.light - lights.tree_lamps.size()], point, u);
  arrival.irradiance = arrival.irradiance / choice.probability;
  arrival.pdf_per_sr *= choice.probability;
  return arrival;
}

// The density with which SampleTree() chooses the point of an emissive triangle that a bounce has hit.
inline float TreePdfPerSr(const Frame& frame, const Lights& lights, Vec3 point, Vec3 normal,
                          uint32_t triangle, Vec3 direction, float distance) {
  const uint32_t light = lights.light_of_triangle[triangle];
  const float probability =
      light == kNone ? 0 : lights.tree.Probability(Lights::ToTreeFrame(frame, point), normal, light);
  return probability == 0 ? 0
                          : probability * TrianglePdfPerSr(frame.Positions(triangle), direction, distance);
}

inline Arrival SampleSky(const Sky& sky, Vec2 u) {
  const SkySample sample = sky.Sample(u);
  return {.direction = sample.direction,
          .irradiance = sample.radiance / sample.pdf_per_sr,
          .pdf_per_sr = sample.pdf_per_sr};
}

}  // namespace bakefarm
