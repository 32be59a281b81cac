#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/math/box.h"

namespace bakefarm {

// Finds the boxes that overlap one another. Quick to build, for sets that are searched once.
class BoxTree {
 public:
  explicit BoxTree(std::span<const Box> boxes);

  // Visits each overlapping pair once, by index.
  template <typename Visit>
  void ForEachOverlap(Visit visit) const {
    if (!items_.empty()) Within(0, visit);
  }

 private:
  struct Item {
    Box box;
    uint32_t index = 0;
  };
  struct Node {
    Box box;
    uint32_t begin = 0, end = 0;
    uint32_t second_child = 0;  // The first follows its parent. 0 in a leaf.
  };

  void Build(uint32_t begin, uint32_t end);

  template <typename Visit>
  void Within(uint32_t index, Visit& visit) const {
    const Node& node = nodes_[index];
    if (node.second_child == 0) {
      for (uint32_t i = node.begin; i < node.end; ++i) Against(items_[i], i + 1, node.end, visit);
      return;
    }
    Within(index + 1, visit);
    Within(node.second_child, visit);
    Between(index + 1, node.second_child, visit);
  }

  template <typename Visit>
  void Between(uint32_t first, uint32_t second, Visit& visit) const {
    if (!nodes_[first].box.Overlaps(nodes_[second].box)) return;
    const auto count = [&](uint32_t node) { return nodes_[node].end - nodes_[node].begin; };
    if (count(first) < count(second)) std::swap(first, second);
    const Node& larger = nodes_[first];
    if (larger.second_child != 0) {
      Between(first + 1, second, visit);
      Between(larger.second_child, second, visit);
      return;
    }
    const Node& other = nodes_[second];
    for (uint32_t i = larger.begin; i < larger.end; ++i) {
      if (items_[i].box.Overlaps(other.box)) Against(items_[i], other.begin, other.end, visit);
    }
  }

  template <typename Visit>
  void Against(const Item& item, uint32_t begin, uint32_t end, Visit& visit) const {
    for (uint32_t i = begin; i < end; ++i) {
      if (item.box.Overlaps(items_[i].box)) visit(item.index, items_[i].index);
    }
  }

  std::vector<Item> items_;
  std::vector<Node> nodes_;
};

}  // namespace bakefarm
