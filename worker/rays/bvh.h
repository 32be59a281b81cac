#pragma once

// A bounding volume hierarchy that is eight wide, in its nodes and in its leaves.

#include <array>
#include <cstdint>
#include <tuple>
#include <vector>

#include "common/math/lanes.h"
#include "worker/geometry/world.h"

namespace bakefarm {

// Names what a ray visits next: its kind in the top two bits, and an index below.
class BvhLink {
 public:
  enum class Kind : uint8_t { kNode, kLeaf, kPortal, kEnd };
  static constexpr uint32_t kIndexBits = 30;

  BvhLink() = default;
  constexpr BvhLink(Kind kind, uint32_t index) : bits_(static_cast<uint32_t>(kind) << kIndexBits | index) {}

  constexpr Kind GetKind() const { return static_cast<Kind>(bits_ >> kIndexBits); }
  constexpr uint32_t Index() const { return bits_ & ((1U << kIndexBits) - 1); }

 private:
  uint32_t bits_;
};

struct alignas(64) BvhNode {
  static constexpr uint32_t kOrderBits = 3;

  std::array<Lanes, 6> planes;  // Low x, high x, low y and so on. A child that is not there is inside out.
  std::array<BvhLink, kLaneCount> children;
  // The children from far to near, in three bits for each octant of directions.
  std::array<uint32_t, kLaneCount> order;

  Box BoxOf(int child) const {
    return {{planes[0][child], planes[2][child], planes[4][child]},
            {planes[1][child], planes[3][child], planes[5][child]}};
  }
};

struct alignas(32) BvhLeaf {
  struct Axis {
    Corners<Lanes> corners;
    Lanes normal;  // 0 where there is no triangle, so that no ray meets it.
  };

  std::array<Axis, 3> axes;
  std::array<uint32_t, kLaneCount> triangles;  // Marked with kPlainFace. None where there is none.
};

// Takes a ray into the frame of a tile. Each tile's triangles keep their own, so that floats stay precise.
struct BvhPortal {
  Int3 cell;
  BvhLink next;
};

struct Bvh {
  // No ray has more waiting at once.
  static constexpr int kMostWaiting = 256;

  std::vector<BvhNode> nodes;
  std::vector<BvhLeaf> leaves;
  // A node over several tiles has only portals as children, so a ray needs no step to leave a frame.
  std::vector<BvhPortal> portals;
  BvhPortal root{{}, {BvhLink::Kind::kEnd, 0}};

  static auto Fields(auto& self) { return std::tie(self.nodes, self.leaves, self.portals, self.root); }
};

// The same for any number of threads.
Bvh BuildBvh(const World& world, int threads, uint32_t leaf_size = kLaneCount);

}  // namespace bakefarm
