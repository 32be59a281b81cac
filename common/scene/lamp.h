#pragma once

#include <cstdint>

#include "common/scene/light_groups.h"
#include "common/scene/material.h"

namespace bakefarm {

// How much of a source's light is baked.
struct LightShares {
  float direct = 1;  // Of what reaches a texel straight from it.
  float bounced = 1;

  friend bool operator==(const LightShares&, const LightShares&) = default;

  // Vertex 0 of a path is the texel.
  HOST_DEVICE float At(uint32_t vertex) const { return vertex == 0 ? direct : bounced; }
  float Most() const { return std::max(direct, bounced); }
  bool Differ() const { return direct != bounced; }
};

enum class LampKind : uint32_t { kSun, kPoint, kSpot, kRectangle, kDisc };

// A light that is not a surface: no ray hits it.
struct Lamp {
  DVec3 position;
  Vec3 direction{0, 0, -1};  // The way its light travels.
  Vec3 right{1, 0, 0};
  Rgb intensity;  // Lux for a sun, otherwise candela in its brightest direction.
  float range_m = kInfinity;
  float cos_inner = 1;
  float cos_outer = -1;
  LampKind kind = LampKind::kPoint;
  float radius = 0;          // Radians for a sun. Metres for a point or spot, which is then a sphere.
  Vec2 half_size_m;          // Of a rectangle or disc, or of one repeat of a sun's image.
  uint32_t profile = kNone;  // Into Scene::profiles.
  uint32_t image = kNone;    // Into Scene::images.
  LightShares shares;
  uint32_t mask_channel = kNone;  // Of the shadow mask.
  uint16_t group = kOtherGroup;
  uint16_t mixed = 0;  // 1 if the engine draws its direct light.

  HOST_DEVICE bool IsPanel() const { return kind == LampKind::kRectangle || kind == LampKind::kDisc; }
  HOST_DEVICE bool HasSize() const { return radius > 0 || IsPanel(); }
  // As its node's, so that it shines along -Z.
  HOST_DEVICE Basis Axes() const { return {right, Cross(right, direction), -direction}; }

  // Keeps `right` level where it can.
  void Aim(Vec3 along) {
    direction = along;
    right = std::abs(along.y) > 0.9999F ? Normalize(Cross(along, Vec3{0, 0, along.y}))
                                        : Normalize(Cross(along, Vec3{0, 1, 0}));
  }
};

}  // namespace bakefarm
