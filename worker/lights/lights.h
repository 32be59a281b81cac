#pragma once

#include <cstdint>
#include <vector>

#include "worker/geometry/surface.h"
#include "worker/lights/lamps.h"
#include "worker/lights/light_tree.h"
#include "worker/lights/sky.h"

namespace bakefarm {

// With no more point and spot lights than this, each is evaluated at every texel, free of noise.
inline constexpr size_t kMostKeyLamps = 8;
// The penumbra of a wider sun is sampled and denoised, as a key lamp's few rays would show in it as steps.
inline constexpr float kWidestKeySunRad = 3 * kPi / 180;

struct Lights {
  Lights(const Scene& scene, const World& world);

  // The tree is built in the frame of tile 0.
  HOST_DEVICE static Vec3 ToTreeFrame(const Frame& frame, Vec3 p) {
    return p - frame.OriginOf(frame.GetWorld().tiles[0].cell);
  }

  // Whether any light is left to SampleLights().
  bool AnySampled() const { return !tree.Empty() || sky.HasBrightParts() || !wide_suns.empty(); }

  std::vector<Lamp> key_lamps;  // Suns, and the lamps with no size if they are few.
  std::vector<Lamp> wide_suns;
  std::vector<Lamp> masked_lamps;  // Those with a channel of the shadow mask that are not key lamps.
  // The tree numbers its lamps first, then its emissive triangles.
  std::vector<Lamp> tree_lamps;
  std::vector<uint32_t> emitters;
  std::vector<uint32_t> light_of_triangle;  // Empty if no material emits.
  LightTree tree;
  Sky sky;
  LightShares sky_shares;
  bool tree_has_areas = false;
  bool soft_key_lamps = false;         // Some key lamp has a size.
  bool sampled_shares_differ = false;  // Some other source bounces more or less than it shows.

  static auto Fields(auto& self) {
    return std::tie(self.key_lamps, self.wide_suns, self.masked_lamps, self.tree_lamps, self.emitters,
                    self.light_of_triangle, self.tree, self.sky, self.sky_shares, self.tree_has_areas,
                    self.soft_key_lamps, self.sampled_shares_differ);
  }
};

// Of a uniform point on a triangle, seen from `distance` along `direction`.
HOST_DEVICE inline float TrianglePdfPerSr(const Corners<Vec3>& corners, Vec3 direction, float distance) {
  return 2 * Square(distance) / std::abs(Dot(AreaNormal(corners), direction));
}

HOST_DEVICE inline Arrival SampleEmitter(const Frame& frame, uint32_t triangle, Vec3 point, Vec2 u) {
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

HOST_DEVICE inline Arrival Scaled(Arrival arrival, float factor) {
  arrival.irradiance = arrival.irradiance * factor;
  return arrival;
}

// With the share that a vertex of a path takes, divided by the chance that the lamp was chosen.
HOST_DEVICE inline Arrival SampleLamp(const Frame& frame, const Lamp& lamp, Vec3 point, Vec2 u,
                                      uint32_t vertex, float chance = 1) {
  Arrival arrival = Scaled(ArrivalFromLamp(frame, lamp, point, u), lamp.shares.At(vertex) / chance);
  arrival.group = lamp.group;
  return arrival;
}

// A sample of the lamp or emitter that the tree chose, for a vertex of a path on the triangle `viewer`.
HOST_DEVICE inline Arrival SampleChosen(const Frame& frame, const Lights& lights, LightTree::Choice choice,
                                        Vec3 point, Vec2 u, uint32_t vertex, uint32_t viewer) {
  if (choice.light == kNone) return {};
  if (choice.light < lights.tree_lamps.size()) {
    return SampleLamp(frame, lights.tree_lamps[choice.light], point, u, vertex, choice.probability);
  }
  const uint32_t triangle = lights.emitters[choice.light - lights.tree_lamps.size()];
  const Traits& traits = frame.GetWorld().TraitsOf(triangle);
  if (!traits.ExistsFor(frame.GetWorld().TraitsOf(viewer))) return {};
  Arrival arrival =
      Scaled(SampleEmitter(frame, triangle, point, u), traits.glow.At(vertex) / choice.probability);
  arrival.pdf_per_sr *= traits.casts_shadows != 0 ? choice.probability : 0;
  arrival.group = traits.group;
  return arrival;
}

// The density with which the tree chooses the point of an emissive triangle that a bounce has hit.
HOST_DEVICE inline float TreePdfPerSr(const Frame& frame, const Lights& lights, Vec3 point, Vec3 normal,
                                      uint32_t triangle, Vec3 direction, float distance) {
  const uint32_t light = lights.light_of_triangle[triangle];
  const float probability =
      light == kNone ? 0 : lights.tree.Probability(Lights::ToTreeFrame(frame, point), normal, light);
  return probability == 0 ? 0
                          : probability * TrianglePdfPerSr(frame.Positions(triangle), direction, distance);
}

HOST_DEVICE inline Arrival SampleSky(const Sky& sky, Vec2 u) {
  const SkySample sample = sky.Sample(u);
  return {.direction = sample.direction,
          .irradiance = sample.radiance / sample.pdf_per_sr,
          .pdf_per_sr = sample.pdf_per_sr,
          .group = kSkyGroup};
}

}  // namespace bakefarm
