#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "common/math/box.h"
#include "common/math/lanes.h"
#include "common/math/wide.h"
#include "common/sampling/warp.h"
#include "common/scene/material.h"

namespace bakefarm {

// Bounds where one or more lights are, and which way they shine.
struct LightBounds {
  Box box;
  float intensity = 0;  // Candela, in the brightest direction.
  // Each light's own axis is within `spread` of this one. Zero and 1 for light in all directions.
  Vec3 axis;
  float spread = 1;
  float cos_cutoff = 0;  // Nothing shines farther from its own axis than this.
  float range_m = kInfinity;
};

// Chooses one of many lights in rough proportion to what it gives a point, after Conty and Kulla
// (2018). Nodes are eight wide, so a choice takes few steps and each step vectorises.
class LightTree {
 public:
  struct Choice {
    uint32_t light = kNone;
    float probability = 0;
  };

  struct Descent {
    Vec3 point, normal;
    float u = 0;
    Choice choice{0, 1};  // A node, until it has reached a light.
  };

  LightTree() = default;
  explicit LightTree(std::span<const LightBounds> lights);

  HOST_DEVICE bool Empty() const { return nodes_.empty(); }

  // Gives no light if none can reach the point. A zero normal faces every way.
  BAKEFARM_WIDE HOST_DEVICE Choice Sample(Vec3 point, Vec3 normal, float u) const {
    Descent descent{point, normal, u};
    while (Descend(descent, Weigh(nodes_[descent.choice.light], point, normal))) {
    }
    return descent.choice;
  }
  // The same for many, a level at a time, so that their steps overlap.
  void Sample(std::span<Descent> descents) const;

  // That Sample() chooses this light.
  BAKEFARM_WIDE HOST_DEVICE float Probability(Vec3 point, Vec3 normal, uint32_t light) const {
    float probability = 1;
    for (Link link = light_links_[light]; link.node != kNone; link = nodes_[link.node].parent) {
      const Lanes weights = Weigh(nodes_[link.node], point, normal);
      if (weights[link.slot] == 0) return 0;
      float total = 0;
      for (const float weight : weights) total += weight;
      probability *= weights[link.slot] / total;
    }
    return probability;
  }

  static auto Fields(auto& self) { return std::tie(self.nodes_, self.light_links_); }

 private:
  static constexpr int kWidth = kLaneCount;
  static constexpr uint32_t kLeaf = 1U << 31U;

  struct Link {
    uint32_t node = kNone;
    int slot = 0;
  };
  struct Node {
    VectorLanes center, half_size, axis;
    Lanes radius{}, intensity{}, spread{}, cos_cutoff{}, range_m{};
    std::array<uint32_t, kWidth> children{};  // A node, or a light with kLeaf set.
    Link parent;
  };

  // An estimate of each child's light that is zero only where the child surely gives none.
  HOST_DEVICE static Lanes Weigh(const Node& node, Vec3 point, Vec3 normal) {
    const float all_round = normal == Vec3{} ? 1 : 0;
    Lanes weights;
    for (int i = 0; i < kWidth; ++i) {
      const Vec3 to = node.center[i] - point;
      const float radius = node.radius[i];
      const float distance_squared = Dot(to, to) + 1e-12F;
      const float distance = std::sqrt(distance_squared);
      const float inverse = 1 / distance;
      const float facing = (Dot(normal, to) + Dot(Abs(normal), node.half_size[i])) * inverse + all_round;
      const float shining = (Dot(Abs(node.axis[i]), node.half_size[i]) - Dot(node.axis[i], to) +
                             node.spread[i] * (distance + radius)) *
                            inverse;
      const float weight = node.intensity[i] * std::min(std::max(facing, 0.0F), 1.0F) *
                           std::min(shining, 1.0F) / std::max(distance_squared, Square(radius) * 0.5F);
      const float in_cone = shining > node.cos_cutoff[i] * std::max(0.0F, 1 - radius * inverse) ? weight : 0;
      weights[i] = distance - radius < node.range_m[i] ? in_cone : 0;
    }
    return weights;
  }

  // Takes one step, with the weights of the node's children. Returns whether there is another.
  HOST_DEVICE bool Descend(Descent& descent, const Lanes& weights) const {
    Lanes sums;
    float total = 0;
    for (int i = 0; i < kWidth; ++i) sums[i] = total += weights[i];
    const float target = descent.u * total;
    int slot = 0;
    for (const float sum : sums) slot += static_cast<int>(sum <= target);
    Choice& choice = descent.choice;
    if (slot == kWidth) {
      choice = {};
      return false;
    }
    descent.u = BelowOne(std::max((target - (sums[slot] - weights[slot])) / weights[slot], 0.0F));
    const uint32_t child = nodes_[choice.light].children[slot];
    choice = {child & ~kLeaf, choice.probability * weights[slot] / total};
    return (child & kLeaf) == 0;
  }

  uint32_t Build(std::span<const LightBounds> lights, std::span<uint32_t> members, Link parent);

  std::vector<Node> nodes_;
  std::vector<Link> light_links_;
};

}  // namespace bakefarm
