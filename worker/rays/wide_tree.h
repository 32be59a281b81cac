#pragma once

// Groups boxes eight at a time, so that a ray meets few groups.

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "common/math/box.h"
#include "common/math/lanes.h"

struct RTCBVHTy;
struct RTCDeviceTy;

namespace bakefarm {

// Embree builds a binary tree, whose levels are then merged in the cheapest way (Ylitie and others, 2017).
class WideTree {
 public:
  // As Embree lays it out.
  struct alignas(32) Item {
    Vec3 low;
    uint32_t unused = 0;
    Vec3 high;
    uint32_t id = 0;
  };

  class Branch {
   public:
    const Box& GetBox() const { return box_; }
    bool IsLeaf() const { return is_leaf_; }
    // Of a leaf, each once.
    std::vector<uint32_t> Ids() const;
    // Up to eight. A leaf is its own only child.
    std::vector<const Branch*> Children() const;

   private:
    friend WideTree;

    void Price(uint32_t leaf_size);
    void AddIds(std::vector<uint32_t>& ids) const;
    void AddChildren(int places, std::vector<const Branch*>& children) const;

    Box box_;
    std::array<Branch*, 2> halves_{};
    uint32_t count_ = 0;
    std::array<uint32_t, kLaneCount> ids_{};  // If it has no halves.
    // When it may take 1 to 8 places in a parent: its cost, and how many its first half takes. 0 is to stay
    // whole.
    Lanes costs_{};
    std::array<uint8_t, kLaneCount> first_places_{};
    bool is_leaf_ = true;
  };

  // There must be an item. Several may have one id.
  WideTree(RTCDeviceTy* device, std::vector<Item> items, uint32_t leaf_size);

  const Branch& Root() const { return *root_; }

 private:
  std::shared_ptr<RTCBVHTy> memory_;
  Branch* root_;
};

}  // namespace bakefarm
