#include "worker/rays/octree_rays.h"

#include <algorithm>
#include <bit>

#include "common/math/wide.h"
#include "worker/rays/crossing.h"

namespace bakefarm {
namespace {

// Visits the cells along a ray, near to far, and gives `take` each hit within the ray. It returns how far
// the ray still matters, and the walk ends at the first cell that begins beyond that.
template <typename Take>
class Walk {
 public:
  Walk(const Frame& frame, const Ray& ray, Take take)
      : frame_(frame), ray_(ray), take_(take), reach_(ray.end), inverse_(Reciprocal(ray.direction)) {
    for (int axis = 0; axis < 3; ++axis) {
      if (inverse_[axis] < 0) backwards_ |= 1U << static_cast<uint32_t>(axis);
    }
  }

  BAKEFARM_WIDE void Through(const OctreeScene& scene) {
    if (scene.Cells().Empty()) return;
    const TileGrid& grid = frame_.GetWorld().grid;
    const Vec3 half_tile = Vec3::All(static_cast<float>(grid.TileSize() / 2));
    const Vec3 to_low = (frame_.OriginOf(scene.Cells().low) - half_tile - ray_.origin) * inverse_;
    const Vec3 to_high = (frame_.OriginOf(scene.Cells().high) + half_tile - ray_.origin) * inverse_;
    float enter = std::max(ray_.start, MaxComponent(Min(to_low, to_high)));
    const float leave = std::min(ray_.end, MinComponent(Max(to_low, to_high)));
    if (enter > leave) return;

    Int3 cell = frame_.Cell() + grid.TileAt((ray_.origin + ray_.direction * enter).As<double>());
    cell = Min(Max(cell, scene.Cells().low), scene.Cells().high);
    while (scene.Cells().Overlaps({cell, cell})) {
      origin_ = ray_.origin - frame_.OriginOf(cell);
      const Vec3 exits = Max((-half_tile - origin_) * inverse_, (half_tile - origin_) * inverse_);
      const float exit = MinComponent(exits);
      octree_ = scene.At(cell);
      if (octree_ != nullptr) Descend({octree_->root, {}, half_tile.x, enter, std::min(exit, leave)});
      if (exit >= std::min(leave, reach_)) return;
      const int axis = LargestAxis(-exits);
      cell[axis] += inverse_[axis] < 0 ? -1 : 1;
      enter = std::max(enter, exit);
    }
  }

 private:
  // The stretch of the ray that is still to be followed through a cell.
  struct Stretch {
    PackedOctree::Node node;
    Vec3 center;
    float half_side;
    float enter, exit;
  };

  // Goes into the child where the stretch begins, and returns false if that is empty. `rest` is what follows.
  bool Enter(Stretch& at, Stretch& rest) const {
    const Vec3 crossings = (at.center - origin_) * inverse_;
    const auto ahead = [&](float crossing) { return crossing > at.enter ? crossing : kInfinity; };
    const auto passed = [&](float crossing, uint32_t bit) { return crossing > at.enter ? 0 : bit; };
    const float next = std::min({ahead(crossings.x), ahead(crossings.y), ahead(crossings.z), at.exit});
    const uint32_t octant =
        (passed(crossings.x, 1) | passed(crossings.y, 2) | passed(crossings.z, 4)) ^ backwards_;
    rest = {at.node, at.center, at.half_side, next, at.exit};
    const uint32_t mask = at.node.child_mask;
    if ((mask >> octant & 1U) == 0) return false;
    const float half = at.half_side / 2;
    const auto shift = [&](uint32_t bit) { return (octant & bit) != 0 ? half : -half; };
    at = {octree_->nodes[at.node.first + std::popcount(mask & ((1U << octant) - 1))],
          at.center + Vec3{shift(1), shift(2), shift(4)}, half, at.enter, next};
    return true;
  }

  void Descend(Stretch at) {
    std::array<Stretch, kRootLayer + 1> later;
    for (size_t waiting = 0;;) {
      if (at.node.child_mask != 0) {
        const bool entered = Enter(at, later[waiting]);
        waiting += later[waiting].enter < later[waiting].exit ? 1 : 0;
        if (entered) continue;
      }
      for (uint32_t i = 0; i < at.node.groups; ++i) Test(octree_->groups[at.node.first + i]);
      if (waiting == 0 || later[waiting - 1].enter >= reach_) return;
      at = later[--waiting];
    }
  }

  void Test(const PackedOctree::Group& group) {
    Lanes overlaps;
    for (int i = 0; i < kLaneCount; ++i) {
      const Vec3 a = (group.low[i] - origin_) * inverse_;
      const Vec3 b = (group.high[i] - origin_) * inverse_;
      overlaps[i] = std::min(MinComponent(Max(a, b)), reach_) - std::max(MaxComponent(Min(a, b)), ray_.start);
    }
    for (uint32_t mask = NotNegative(overlaps) & ((1U << group.packs) - 1); mask != 0; mask &= mask - 1) {
      Test(octree_->packs[group.first_pack + std::countr_zero(mask)]);
    }
  }

  // Neighbouring triangles get exactly opposite values for their shared edge, so no ray passes between them.
  void Test(const PackedOctree::Pack& pack) {
    VectorLanes sides;
    Lanes inside;
    for (int i = 0; i < kLaneCount; ++i) {
      const Corners<Vec3> v = {pack.corners[0][i] - origin_, pack.corners[1][i] - origin_,
                               pack.corners[2][i] - origin_};
      const auto side = [&](Vec3 a, Vec3 b) { return Dot(Cross(a + b, b - a), ray_.direction); };
      const Vec3 s{side(v[1], v[2]), side(v[2], v[0]), side(v[0], v[1])};
      sides.Set(i, s);
      inside[i] = s.x + s.y + s.z == 0 ? -1 : std::max(MinComponent(s), -MaxComponent(s));
    }
    for (uint32_t mask = NotNegative(inside); mask != 0; mask &= mask - 1) {
      const int i = std::countr_zero(mask);
      const Corners<Vec3> p = {pack.corners[0][i], pack.corners[1][i], pack.corners[2][i]};
      const Vec3 normal = AreaNormal(p);
      const float approach = Dot(normal, ray_.direction);
      const float distance = Dot(normal, p[0] - origin_) / approach;
      if (approach == 0 || distance < ray_.start || distance > reach_) continue;
      const Vec3 weights = sides[i] / (sides.x[i] + sides.y[i] + sides.z[i]);
      reach_ = take_(Hit{{pack.triangles[i], {weights.y, weights.z}}, distance, approach > 0});
    }
  }

  static uint32_t NotNegative(const Lanes& lanes) {
    uint32_t mask = 0;
    for (uint32_t i = 0; i < kLaneCount; ++i) mask |= lanes[i] >= 0 ? 1U << i : 0;
    return mask;
  }

  const Frame& frame_;
  const Ray ray_;
  Take take_;
  float reach_;
  Vec3 inverse_;
  uint32_t backwards_ = 0;
  const PackedOctree* octree_ = nullptr;
  Vec3 origin_;  // Of the ray, in the current tile.
};

}  // namespace

OctreeScene::OctreeScene(const World& world, const std::vector<Octree>& octrees) : world_(&world) {
  for (const Octree& octree : octrees) {
    if (!octree.lists.empty()) cells_.Add(octrees_.emplace_back(world, octree).cell);
  }
  std::ranges::sort(octrees_, {}, &PackedOctree::cell);
}

const PackedOctree* OctreeScene::At(Int3 cell) const {
  const auto found = std::ranges::lower_bound(octrees_, cell, {}, &PackedOctree::cell);
  return found != octrees_.end() && found->cell == cell ? &*found : nullptr;
}

Hit OctreeRays::Intersect(const Ray& ray, Accept accept) const {
  Hit nearest;
  Walk(frame_, ray, [&](const Hit& hit) {
    if (Stops(frame_.GetWorld(), hit.site, hit.back, accept, ray.viewer)) nearest = hit;
    return std::min(nearest.distance, ray.end);
  }).Through(*scene_);
  return nearest;
}

Shadow OctreeRays::Occluded(const Ray& ray) const {
  Shadow darkest = Shadow::kClear;
  Walk(frame_, ray, [&](const Hit& hit) {
    darkest = std::max(darkest, ShadowOf(frame_.GetWorld(), hit.site, ray.viewer));
    return darkest == Shadow::kBlocked ? -kInfinity : ray.end;
  }).Through(*scene_);
  return darkest;
}

}  // namespace bakefarm
