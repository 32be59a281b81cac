#include "worker/rays/octree_rays.h"

#include <algorithm>

namespace bakefarm {
namespace {

// Neighbouring triangles get exactly opposite values for their shared edge, so no ray passes between them.
Hit IntersectTriangle(const Frame& frame, const Ray& ray, uint32_t triangle) {
  const Corners<Vec3> p = frame.Positions(triangle);
  const Corners<Vec3> v = {p[0] - ray.origin, p[1] - ray.origin, p[2] - ray.origin};
  const auto side = [&](Vec3 a, Vec3 b) { return Dot(Cross(a + b, b - a), ray.direction); };
  const Vec3 sides{side(v[1], v[2]), side(v[2], v[0]), side(v[0], v[1])};
  const float sum = sides.x + sides.y + sides.z;
  if ((MinComponent(sides) < 0 && MaxComponent(sides) > 0) || sum == 0) return {};
  const Vec3 normal = AreaNormal(p);
  const float approach = Dot(normal, ray.direction);
  if (approach == 0) return {};
  const float distance = Dot(normal, v[0]) / approach;
  if (distance < ray.start || distance > ray.end) return {};
  return {{triangle, {sides.y / sum, sides.z / sum}}, distance, approach > 0};
}

// Visits the voxels along a ray, near to far, until `visit(triangles, exit_distance)` returns true.
template <typename Visit>
class Walk {
 public:
  Walk(const Frame& frame, const Ray& ray, Visit visit) : frame_(frame), ray_(ray), visit_(visit) {
    for (int axis = 0; axis < 3; ++axis) {
      const float d = ray.direction[axis];
      inverse_[axis] = 1 / std::copysign(std::max(std::abs(d), 1e-18F), d);
      if (std::signbit(d)) backwards_ |= 1U << static_cast<uint32_t>(axis);
    }
  }

  void Through(const OctreeScene& scene) {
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
      corner_ = frame_.OriginOf(cell) - half_tile - ray_.origin;
      const Vec3 exits = Max(corner_ * inverse_, (corner_ + half_tile * 2) * inverse_);
      const float exit = MinComponent(exits);
      octree_ = scene.At(cell);
      if ((octree_ != nullptr && Descend(VtCode::Root(), enter, std::min(exit, leave))) || exit >= leave) {
        return;
      }
      const int axis = LargestAxis(-exits);
      cell[axis] += inverse_[axis] < 0 ? -1 : 1;
      enter = std::max(enter, exit);
    }
  }

 private:
  bool Descend(VtCode code, float enter, float exit) {
    if (code.Layer() == 0) return visit_(octree_->Triangles(code), exit);
    const uint32_t mask = octree_->ChildMask(code);
    const auto side = static_cast<float>(code.Side() * frame_.GetWorld().grid.voxel_size_m);
    Vec3 crossings = (corner_ + (code.Cell().As<float>() + Vec3::All(0.5F)) * side) * inverse_;
    uint32_t crossed = 0;  // The middle planes that the ray has passed.
    for (;;) {
      for (int axis = 0; axis < 3; ++axis) {
        if (crossings[axis] > enter) continue;
        crossed |= 1U << static_cast<uint32_t>(axis);
        crossings[axis] = kInfinity;
      }
      const float next = std::min(MinComponent(crossings), exit);
      const uint32_t octant = crossed ^ backwards_;
      if ((mask >> octant & 1U) != 0 && Descend(code.Child(octant), enter, next)) return true;
      if (next >= exit) return false;
      enter = next;
    }
  }

  const Frame& frame_;
  const Ray& ray_;
  Visit visit_;
  Vec3 inverse_;
  uint32_t backwards_ = 0;
  const Octree* octree_ = nullptr;
  Vec3 corner_;  // Of the current tile, from the ray's origin.
};

}  // namespace

OctreeScene::OctreeScene(const World& world, std::vector<Octree> octrees)
    : world_(&world), octrees_(std::move(octrees)) {
  std::erase_if(octrees_, [](const Octree& octree) { return octree.lists.empty(); });
  std::ranges::sort(octrees_, {}, &Octree::cell);
  for (const Octree& octree : octrees_) cells_.Add(octree.cell);
}

const Octree* OctreeScene::At(Int3 cell) const {
  const auto found = std::ranges::lower_bound(octrees_, cell, {}, &Octree::cell);
  return found != octrees_.end() && found->cell == cell ? &*found : nullptr;
}

Hit OctreeRays::Intersect(const Ray& ray, Accept accept) {
  ++rays_traced_;
  Hit nearest;
  Walk(frame_, ray, [&](std::span<const uint32_t> triangles, float exit) {
    for (const uint32_t triangle : triangles) {
      const Hit hit = IntersectTriangle(frame_, ray, triangle);
      if (hit.distance < nearest.distance &&
          Stops(frame_.GetWorld(), hit.site, hit.back, accept, ray.viewer)) {
        nearest = hit;
      }
    }
    // A hit beyond this voxel may yet be beaten by a triangle of the next.
    return nearest.distance <= exit;
  }).Through(*scene_);
  return nearest;
}

Shadow OctreeRays::Occluded(const Ray& ray) {
  ++rays_traced_;
  Shadow darkest = Shadow::kClear;
  Walk(frame_, ray, [&](std::span<const uint32_t> triangles, float) {
    return std::ranges::any_of(triangles, [&](uint32_t triangle) {
      if (const Hit hit = IntersectTriangle(frame_, ray, triangle)) {
        darkest = std::max(darkest, ShadowOf(frame_.GetWorld(), hit.site, ray.viewer));
      }
      return darkest == Shadow::kBlocked;
    });
  }).Through(*scene_);
  return darkest;
}

}  // namespace bakefarm
