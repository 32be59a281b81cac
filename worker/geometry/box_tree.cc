#include "worker/geometry/box_tree.h"

#include <algorithm>

namespace bakefarm {
namespace {

constexpr uint32_t kLeafSize = 6;

}  // namespace

BoxTree::BoxTree(std::span<const Box> boxes) {
  items_.reserve(boxes.size());
  for (uint32_t i = 0; i < boxes.size(); ++i) items_.push_back({boxes[i], i});
  Build(0, items_.size());
}

void BoxTree::Build(uint32_t begin, uint32_t end) {
  const size_t index = nodes_.size();
  Box bounds;
  Box centers;
  for (uint32_t i = begin; i < end; ++i) {
    bounds.Add(items_[i].box);
    centers.Add(items_[i].box.Center());
  }
  nodes_.push_back({bounds, begin, end});
  if (end - begin <= kLeafSize) return;

  const int axis = LargestAxis(centers.Size());
  const uint32_t middle = begin + (end - begin) / 2;
  std::ranges::nth_element(items_.begin() + begin, items_.begin() + middle, items_.begin() + end, {},
                           [axis](const Item& item) { return item.box.low[axis] + item.box.high[axis]; });
  Build(begin, middle);
  nodes_[index].second_child = nodes_.size();
  Build(middle, end);
}

}  // namespace bakefarm
