#pragma once

#include <array>
#include <vector>

#include "common/math/lanes.h"
#include "worker/rays/octree.h"

namespace bakefarm {

// A tile's octree, laid out for rays. Children follow one another, so no step needs the hash table. A cell
// with few triangles is a leaf at whatever layer, and a leaf's triangles are tested eight at a time.
struct PackedOctree {
  // A lane that is left over has no area.
  struct Pack {
    Corners<VectorLanes> corners;
    std::array<uint32_t, kLaneCount> triangles{};
  };
  // The bounds, within their leaf, of consecutive packs.
  struct Group {
    VectorLanes low, high;
    uint32_t first_pack = 0, packs = 0;
  };
  struct Node {
    uint32_t first = 0;  // Child, or group.
    uint32_t groups : 24 = 0;
    uint32_t child_mask : 8 = 0;  // 0 in a leaf.
  };

  // Positions are relative to the origin of the octree's own tile.
  PackedOctree(const World& world, const Octree& octree);

  Int3 cell;
  Node root;
  std::vector<Node> nodes;
  std::vector<Group> groups;
  std::vector<Pack> packs;
};

}  // namespace bakefarm
