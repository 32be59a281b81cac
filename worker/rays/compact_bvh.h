#pragma once

// A Bvh in the form that suits a GPU, where each thread has one ray and memory is the limit.

#include "worker/rays/bvh.h"
#include "worker/rays/crossing.h"

namespace bakefarm {

struct alignas(32) CompactNode {
  Vec3 low;
  // Of the step along each axis, as a float stores it. Then the number of children.
  std::array<uint8_t, 3> exponents{};
  uint8_t count = 0;
  std::array<std::array<uint8_t, kLaneCount>, 6> planes{};  // In steps from `low`, as a BvhNode orders them.
  std::array<BvhLink, kLaneCount> children{};               // A leaf's index is that of its first triangle.

  HOST_DEVICE float PlaneAt(int axis, uint8_t steps) const {
    return low[axis] + static_cast<float>(steps) * std::bit_cast<float>(uint32_t{exponents[axis]} << 23U);
  }
};

struct alignas(16) CompactTriangle {
  Corners<Vec3> corners;
  Vec3 normal;
  uint32_t marked = 0;  // As in BvhLeaf::triangles.
  uint32_t ends_leaf = 0;
};

struct CompactBvh {
  static constexpr uint32_t kLeafSize = 4;  // For BuildBvh(). A thread tests one triangle at a time.

  // Boxes only grow.
  explicit CompactBvh(const Bvh& bvh);

  std::vector<CompactNode> nodes;
  std::vector<CompactTriangle> triangles;
  std::vector<BvhPortal> portals;
  BvhPortal root;

  static auto Fields(auto& self) { return std::tie(self.nodes, self.triangles, self.portals, self.root); }
};

// The RayTracer of one GPU thread. The processor can run it too.
class CompactRays {
 public:
  HOST_DEVICE CompactRays(const CompactBvh& bvh, const Frame& frame) : bvh_(&bvh), frame_(frame) {}

  HOST_DEVICE const Frame& GetFrame() const { return frame_; }
  HOST_DEVICE uint32_t RaysTraced() const { return rays_traced_; }
  HOST_DEVICE Hit Intersect(const Ray& ray, Accept accept = Accept::kAll) {
    return Trace(ray, NearestHit(accept));
  }
  HOST_DEVICE Shadow Occluded(const Ray& ray) { return Trace(ray, DarkestShadow()); }

 private:
  struct Waiting {
    BvhLink link;
    float distance;
  };
  // A ray in the frame of the tile that it is in.
  struct Local {
    Vec3 origin, inverse;
    Int3 axes;
    ShearedRay<float> sheared;
    float start, reach;
  };

  // Puts the children that a ray meets on the stack, with the nearest on top. Returns how many.
  HOST_DEVICE static int Open(const CompactNode& node, const Local& ray, Waiting* stack) {
    constexpr float kRounding = 1 + 1e-6F;
    const int count = node.count;
    int met = 0;
    for (int child = 0; child < kLaneCount; ++child) {
      float enter = ray.start;
      float leave = ray.reach;
      for (int axis = 0; axis < 3; ++axis) {
        const size_t first = size_t{2} * axis;
        const float a =
            (node.PlaneAt(axis, node.planes[first][child]) - ray.origin[axis]) * ray.inverse[axis];
        const float b =
            (node.PlaneAt(axis, node.planes[first + 1][child]) - ray.origin[axis]) * ray.inverse[axis];
        enter = std::max(enter, std::min(a, b));
        leave = std::min(leave, std::max(a, b));
      }
      if (child >= count || enter > leave * kRounding) continue;
      stack[met] = {node.children[child], enter};
      if (met > 0 && stack[met - 1].distance < enter) std::swap(stack[met - 1], stack[met]);
      ++met;
    }
    return met;
  }

  template <typename Query>
  HOST_DEVICE void VisitLeaf(uint32_t first, const Ray& ray, Local& local, Query& query) const {
    for (const CompactTriangle* triangle = &bvh_->triangles[first];; ++triangle) {
      const auto& [a, b, c] = triangle->corners;
      const Crossing<float> at =
          CrossingOf(local.sheared, {Renamed(a, local.axes), Renamed(b, local.axes), Renamed(c, local.axes)},
                     Renamed(triangle->normal, local.axes));
      if ((MinComponent(at.sides) >= 0) != (MaxComponent(at.sides) <= 0) && at.distance >= local.start &&
          at.distance < local.reach) {
        local.reach = std::min(local.reach, query.Take(frame_.GetWorld(), ray, triangle->marked, at));
      }
      if (triangle->ends_leaf != 0) return;
    }
  }

  HOST_DEVICE BvhLink Enter(const BvhPortal& portal, const Ray& ray, Local& local) const {
    local.origin = ray.origin - frame_.OriginOf(portal.cell);
    local.sheared = Sheared(local.origin, ray.direction, local.axes);
    return portal.next;
  }

  template <typename Query>
  [[gnu::noinline]] HOST_DEVICE Query::Result Trace(const Ray& ray, Query query) {
    ++rays_traced_;
    Local local{{}, Reciprocal(ray.direction), AxesOf(ray.direction), {}, ray.start, ray.end};
    std::array<Waiting, Bvh::kMostWaiting> stack;
    stack[0] = {Enter(bvh_->root, ray, local), ray.start};
    for (int waiting = 1; waiting > 0;) {
      auto [link, distance] = stack[--waiting];
      if (distance > local.reach) continue;
      if (link.GetKind() == BvhLink::Kind::kPortal) link = Enter(bvh_->portals[link.Index()], ray, local);
      if (link.GetKind() == BvhLink::Kind::kNode) {
        waiting += Open(bvh_->nodes[link.Index()], local, &stack[waiting]);
      }
      if (link.GetKind() == BvhLink::Kind::kLeaf) VisitLeaf(link.Index(), ray, local, query);
    }
    typename Query::Result result{};
    query.Report(frame_.GetWorld(), ray, result);
    return result;
  }

  const CompactBvh* bvh_;
  Frame frame_;
  uint32_t rays_traced_ = 0;
};

static_assert(RayTracer<CompactRays>);

}  // namespace bakefarm
