#include "worker/rays/compact_bvh.h"

#include <utility>

namespace bakefarm {
namespace {

constexpr int kSteps = UINT8_MAX;

void Quantise(const BvhNode& node, int axis, const Box& bounds, CompactNode& compact) {
  constexpr int kBias = 127;
  int exponent = 0;
  std::frexp(std::max(bounds.Size()[axis], 1e-30F) / (kSteps - 1), &exponent);
  compact.exponents[axis] = exponent + kBias;
  for (int child = 0; std::cmp_less(child, compact.count); ++child) {
    const Box box = node.BoxOf(child);
    const auto steps_to = [&](float plane) {
      return std::ldexp(double{plane} - bounds.low[axis], -exponent);
    };
    // Rounding is monotonic, so PlaneAt() cannot bring these inside the box.
    compact.planes[size_t{2} * axis][child] = static_cast<uint8_t>(std::floor(steps_to(box.low[axis])));
    compact.planes[size_t{2} * axis + 1][child] = static_cast<uint8_t>(std::ceil(steps_to(box.high[axis])));
  }
}

void AppendLeaf(const BvhLeaf& leaf, std::vector<CompactTriangle>& triangles) {
  for (int lane = 0; lane < kLaneCount && leaf.triangles[lane] != kNone; ++lane) {
    CompactTriangle& triangle = triangles.emplace_back();
    triangle.marked = leaf.triangles[lane];
    for (int axis = 0; axis < 3; ++axis) {
      for (int c = 0; c < 3; ++c) triangle.corners[c][axis] = leaf.axes[axis].corners[c][lane];
      triangle.normal[axis] = leaf.axes[axis].normal[lane];
    }
  }
  triangles.back().ends_leaf = 1;
}

}  // namespace

CompactBvh::CompactBvh(const Bvh& bvh) : portals(bvh.portals), root(bvh.root) {
  nodes.reserve(bvh.nodes.size());
  for (const BvhNode& node : bvh.nodes) {
    CompactNode& compact = nodes.emplace_back();
    Box bounds;
    for (const BvhLink link : node.children) {
      if (link.GetKind() == BvhLink::Kind::kEnd) break;
      const bool is_leaf = link.GetKind() == BvhLink::Kind::kLeaf;
      bounds.Add(node.BoxOf(compact.count));
      compact.children[compact.count++] = is_leaf ? BvhLink(BvhLink::Kind::kLeaf, triangles.size()) : link;
      if (is_leaf) AppendLeaf(bvh.leaves[link.Index()], triangles);
    }
    compact.low = bounds.low;
    for (int axis = 0; axis < 3; ++axis) Quantise(node, axis, bounds, compact);
  }
}

}  // namespace bakefarm
