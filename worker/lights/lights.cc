#include "worker/lights/lights.h"

#include <algorithm>
#include <utility>

#include "common/sampling/sobol.h"

namespace bakefarm {
namespace {

LightBounds BoundLamp(const Frame& frame, const Lamp& lamp) {
  const Basis axes = lamp.Axes();
  const Vec3 reach = lamp.IsPanel() ? Abs(axes.x) * lamp.half_size_m.x + Abs(axes.y) * lamp.half_size_m.y
                                    : Vec3::All(lamp.radius);
  const Vec3 center = frame.FromWorld(lamp.position);
  LightBounds bounds{.box = {center - reach, center + reach},
                     .intensity = Brightness(lamp.intensity) * lamp.shares.Most(),
                     .range_m = lamp.range_m};
  if (lamp.kind != LampKind::kPoint) {
    bounds.axis = lamp.direction;
    bounds.spread = 0;
    bounds.cos_cutoff = lamp.IsPanel() ? 0 : std::max(0.0F, lamp.cos_outer);
  }
  return bounds;
}

// A triangle whose glowing part this misses stays out of the tree, and is still found by bounces.
LightBounds BoundEmitter(const Frame& frame, uint32_t triangle) {
  const World& world = frame.GetWorld();
  const Material& material = world.MaterialOf(triangle);
  const uint32_t samples =
      material.emission_texture.Present() || material.alpha_mode != AlphaMode::kOpaque ? 32 : 1;
  float radiance = 0;
  for (uint32_t i = 0; i < samples; ++i) {
    const Site site{triangle, SampleTriangle(SobolPoint(triangle, i).Pair(0))};
    radiance += Brightness(Emission(world, material, site)) / static_cast<float>(samples);
  }
  const Corners<Vec3>& local = world.positions[triangle];
  LightBounds bounds{.box = BoundsOf(frame.Positions(triangle)),
                     .intensity = radiance * Area(local) * world.TraitsOf(triangle).glow.Most()};
  if (!material.double_sided) {
    bounds.axis = world.face_normals[triangle];
    bounds.spread = 0;
  }
  return bounds;
}

}  // namespace

Lights::Lights(const Scene& scene, const World& world)
    : sky(scene.sky, scene.sky_rotation_rad), sky_shares(scene.sky_shares) {
  const auto is_point = [](const Lamp& lamp) { return lamp.kind != LampKind::kSun && !lamp.HasSize(); };
  const bool many = std::cmp_greater(std::ranges::count_if(scene.lamps, is_point), kMostKeyLamps);
  for (const Lamp& lamp : scene.lamps) {
    const bool is_sun = lamp.kind == LampKind::kSun;
    if (is_sun ? lamp.radius <= kWidestKeySunRad : !many && !lamp.HasSize()) {
      key_lamps.push_back(lamp);
      continue;
    }
    if (lamp.shares.Most() > 0) (is_sun ? wide_suns : tree_lamps).push_back(lamp);
    if (lamp.mask_channel != kNone) masked_lamps.push_back(lamp);
  }

  const Frame frame = Frame::OfTile(world, 0);
  std::vector<LightBounds> bounds;
  bounds.reserve(tree_lamps.size());
  for (const Lamp& lamp : tree_lamps) bounds.push_back(BoundLamp(frame, lamp));
  if (std::ranges::any_of(world.materials, &Material::Emits)) {
    light_of_triangle.resize(world.TriangleCount(), kNone);
  }
  for (uint32_t triangle = 0; triangle < light_of_triangle.size(); ++triangle) {
    if (!world.MaterialOf(triangle).Emits()) continue;
    const LightBounds emitter = BoundEmitter(frame, triangle);
    if (emitter.intensity == 0) continue;
    light_of_triangle[triangle] = bounds.size();
    emitters.push_back(triangle);
    bounds.push_back(emitter);
  }
  tree = LightTree(bounds);

  tree_has_areas = !emitters.empty() || std::ranges::any_of(tree_lamps, &Lamp::HasSize);
  soft_key_lamps = std::ranges::any_of(key_lamps, &Lamp::HasSize);
  sampled_shares_differ =
      sky_shares.Differ() || std::ranges::any_of(tree_lamps, &LightShares::Differ, &Lamp::shares) ||
      std::ranges::any_of(wide_suns, &LightShares::Differ, &Lamp::shares) ||
      std::ranges::any_of(emitters,
                          [&](uint32_t triangle) { return world.TraitsOf(triangle).glow.Differ(); });
}

}  // namespace bakefarm
