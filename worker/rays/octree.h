#pragma once

#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "common/space/vtcode.h"
#include "worker/geometry/world.h"

namespace bakefarm {

// The sparse voxel octree of one tile: a hash table keyed by VTCode. It is flat, so it is its own blob.
struct Octree {
  struct Slot {
    uint32_t code = 0;  // 0 if the slot is empty.
    // An inner node's child mask, or where a voxel's list starts.
    uint32_t value = 0;
  };

  // `code` must be the root of a tile with geometry, or a child that its parent's mask names.
  uint32_t ChildMask(VtCode code) const { return slots[Find(code.Bits())].value; }
  std::span<const uint32_t> Triangles(VtCode voxel) const {
    const uint32_t start = slots[Find(voxel.Bits())].value;
    return std::span(lists).subspan(start + 1, lists[start]);
  }

  // The slot that holds a code, or the empty one where it would go.
  size_t Find(uint32_t code) const {
    const uint32_t hash = code * 0x9e3779b1U;
    size_t slot = uint64_t{hash} * slots.size() >> 32U;
    while (slots[slot].code != code && slots[slot].code != 0) slot = slot + 1 == slots.size() ? 0 : slot + 1;
    return slot;
  }

  Int3 cell;
  std::vector<Slot> slots;
  // Each is a length, then that many triangles. A triangle's number implies its instance.
  std::vector<uint32_t> lists;

  static auto Fields(auto& self) { return std::tie(self.cell, self.slots, self.lists); }
};

// Lists every triangle that touches the tile, whichever tile owns it, in each voxel that it touches.
Octree Voxelize(const World& world, Int3 cell);

}  // namespace bakefarm
