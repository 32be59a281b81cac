#pragma once

// The steps that a ray takes through a Bvh. None of them branches on what the ray meets.

#include <bit>

#include "worker/rays/avx2.h"
#include "worker/rays/bvh.h"
#include "worker/rays/crossing.h"

namespace bakefarm::avx2 {

// What a ray has still to visit, with the nearest on top.
struct alignas(64) BvhStack {
  // It ends in a row of these, and has as many to spare, as entries are moved eight at a time.
  static constexpr int kBottom = kLaneCount;
  static constexpr int kSize = kBottom + Bvh::kMostWaiting + kLaneCount;

  BvhStack() {
    std::fill_n(links.begin(), kBottom, BvhLink(BvhLink::Kind::kEnd, 0));
    std::fill_n(distances.begin(), kBottom, -kInfinity);
  }

  std::array<BvhLink, kSize> links;
  std::array<float, kSize> distances;
};

// The triangles of one leaf that a ray is inside of.
struct LeafCrossings {
  Crossing<Floats> crossings;
  const BvhLeaf* leaf;
  uint32_t lanes;
};

template <typename Query>
class BvhWalker {
 public:
  // Each step is given the top of the stack, and returns the new one.
  using Top = uint32_t;

  [[BAKEFARM_AVX2]] Top Start(const Ray& ray, const Query& query) {
    ray_ = &ray;
    query_ = query;
    start_ = ray.start;
    reach_ = ray.end;
    inverse_ = Reciprocal(ray.direction);
    uint32_t octant = 0;
    for (uint32_t axis = 0; axis < 3; ++axis) {
      const uint32_t backwards = std::bit_cast<uint32_t>(ray.direction[static_cast<int>(axis)]) >> 31U;
      near_planes_[axis] = (2 * axis + backwards) * sizeof(Lanes);
      far_planes_[axis] = near_planes_[axis] ^ sizeof(Lanes);
      octant |= backwards << axis;
    }
    order_shift_ = BvhNode::kOrderBits * octant;
    axes_ = AxesOf(ray.direction);
    return BvhStack::kBottom;
  }

  // `origin` is that of the frame that is entered. `next` takes the place of the top.
  [[BAKEFARM_AVX2]] void Enter(Top top, Vec3 origin, BvhLink next) {
    const Vec3 from = ray_->origin - origin;
    offset_ = -(from * inverse_);
    sheared_ = Sheared(from, ray_->direction, axes_);
    stack_.links[top] = next;
  }

  BvhLink At(Top top) const { return stack_.links[top]; }

  [[BAKEFARM_AVX2]] Top VisitNode(Top top, const BvhNode& node) {
    Floats enter = Spread(start_);
    Floats leave = Spread(reach_);
    for (int axis = 0; axis < 3; ++axis) {
      const Floats inverse = Spread(inverse_[axis]);
      const Floats offset = Spread(offset_[axis]);
      enter = _mm256_max_ps(enter, _mm256_fmadd_ps(Planes(node, near_planes_[axis]), inverse, offset));
      leave = _mm256_min_ps(leave, _mm256_fmadd_ps(Planes(node, far_planes_[axis]), inverse, offset));
    }
    // As integers, so that adding 4 allows for rounding. `enter` is never negative.
    const __m256i last = _mm256_add_epi32(_mm256_castps_si256(leave), _mm256_set1_epi32(4));
    const __m256i missed = _mm256_cmpgt_epi32(_mm256_castps_si256(enter), last);
    if constexpr (Query::kOrdered) {
      const __m256i order = _mm256_srl_epi32(Load(node.order.data()), _mm_cvtsi32_si128(order_shift_));
      const uint32_t misses = SetOf(Pick(missed, order));
      const __m256i met = Without(order, misses);
      Store(&stack_.links[top], Pick(Load(node.children.data()), met));
      Store(&stack_.distances[top], Pick(_mm256_castps_si256(enter), met));
      return top + kLaneCount - 1 - std::popcount(misses);
    } else {
      const uint32_t misses = SetOf(missed);
      Store(&stack_.links[top], Without(Load(node.children.data()), misses));
      return top + kLaneCount - 1 - std::popcount(misses);
    }
  }

  // Returns whether there are any. The caller drops the leaf from the stack.
  [[BAKEFARM_AVX2]] bool VisitLeaf(const BvhLeaf& leaf, LeafCrossings& found) const {
    const BvhLeaf::Axis& x = leaf.axes[axes_.x];
    const BvhLeaf::Axis& y = leaf.axes[axes_.y];
    const BvhLeaf::Axis& z = leaf.axes[axes_.z];
    const Crossing<Floats> at = CrossingOf<Floats>(
        {Spread(sheared_.origin),
         Spread(sheared_.direction),
         {Spread(sheared_.shear.x), Spread(sheared_.shear.y)}},
        {Join(x.corners[0], y.corners[0], z.corners[0]), Join(x.corners[1], y.corners[1], z.corners[1]),
         Join(x.corners[2], y.corners[2], z.corners[2])},
        Join(x.normal, y.normal, z.normal));
    const Floats least = _mm256_min_ps(_mm256_min_ps(at.sides.x, at.sides.y), at.sides.z);
    const Floats most = _mm256_max_ps(_mm256_max_ps(at.sides.x, at.sides.y), at.sides.z);
    found.crossings.sides.x = at.sides.x;
    found.crossings.sides.y = at.sides.y;
    found.crossings.sides.z = at.sides.z;
    found.crossings.distance = at.distance;
    found.crossings.approach = at.approach;
    found.leaf = &leaf;
    found.lanes = SetOf(((least >= 0) ^ (most <= 0)) & (at.distance >= start_) & (at.distance < reach_));
    return found.lanes != 0;
  }

  // Also drops what now lies out of reach.
  [[BAKEFARM_AVX2]] Top Take(Top top, const World& world, const LeafCrossings& found) {
    const auto& [sides, distance, approach] = found.crossings;
    uint32_t lanes = found.lanes;
    do {
      const int i = std::countr_zero(lanes);
      const Crossing<float> at{{sides.x[i], sides.y[i], sides.z[i]}, distance[i], approach[i]};
      reach_ = std::min(reach_, query_.Take(world, *ray_, found.leaf->triangles[i], at));
      lanes &= lanes - 1;
    } while (lanes != 0);
    if constexpr (Query::kOrdered) {
      const Top first = top + 1 - kLaneCount;
      const __m256i distances = Load(&stack_.distances[first]);
      const uint32_t beyond = SetOf(_mm256_castsi256_ps(distances) > reach_);
      Store(&stack_.links[first], Without(Load(&stack_.links[first]), beyond));
      Store(&stack_.distances[first], Without(distances, beyond));
      return top - std::popcount(beyond);
    } else {
      return reach_ < 0 ? 0 : top;
    }
  }

  const Ray& GetRay() const { return *ray_; }
  void Report(const World& world, Query::Result& result) const { query_.Report(world, *ray_, result); }

 private:
  [[BAKEFARM_AVX2]] static Floats Planes(const BvhNode& node, size_t byte) {
    return LoadFloats(reinterpret_cast<const char*>(&node.planes) + byte);
  }

  Vec3 inverse_, offset_;
  float start_, reach_;
  std::array<uint8_t, 3> near_planes_, far_planes_;  // In bytes from the first.
  uint8_t order_shift_;
  Int3 axes_;
  const Ray* ray_;
  ShearedRay<float> sheared_;
  Query query_;
  BvhStack stack_;
};

}  // namespace bakefarm::avx2
