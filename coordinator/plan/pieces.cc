#include "coordinator/plan/pieces.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "common/math/disjoint_sets.h"

namespace bakefarm {
namespace {

constexpr size_t kTaskTriangles = 32'000;
constexpr size_t kLargestWholePiece = 128'000;

struct Item {
  Vec3 center;  // Of its piece.
  uint32_t piece;
  uint32_t triangle;
};

std::vector<Item> ItemsOf(const Mesh& mesh) {
  const std::vector<uint32_t> welded = WeldEqual(mesh.positions);
  DisjointSets pieces(welded.size());
  for (const Corners<uint32_t>& v : mesh.triangles) {
    pieces.Join(welded[v[0]], welded[v[1]]);
    pieces.Join(welded[v[0]], welded[v[2]]);
  }
  std::vector<Item> items;
  std::vector<uint32_t> sizes(welded.size());
  for (uint32_t t = 0; t < mesh.triangles.size(); ++t) {
    const uint32_t piece = pieces.Find(welded[mesh.triangles[t][0]]);
    items.push_back({mesh.positions[piece], piece, t});
    ++sizes[piece];
  }
  for (Item& item : items) {
    if (sizes[item.piece] <= kLargestWholePiece) continue;
    item.center = BoundsOf(mesh.At(mesh.positions, item.triangle)).Center();
    item.piece = welded.size() + item.triangle;
  }
  return items;
}

void Split(std::span<Item> items, std::vector<std::vector<uint32_t>>& lists) {
  if (items.size() > kTaskTriangles) {
    Box centers;
    for (const Item& item : items) centers.Add(item.center);
    const auto key = [axis = LargestAxis(centers.Size())](const Item& item) {
      return std::pair(item.center[axis], item.piece);
    };
    std::ranges::nth_element(items, items.begin() + std::ssize(items) / 2, {}, key);
    const auto median = key(items[items.size() / 2]);
    // The median's own piece goes to the upper side, unless that leaves the lower one empty.
    size_t upper = std::ranges::partition(items, [&](const Item& item) { return key(item) < median; }).size();
    if (upper == items.size()) {
      upper = std::ranges::partition(items, [&](const Item& item) { return key(item) == median; }).size();
    }
    if (upper > 0) {
      Split(items.first(items.size() - upper), lists);
      Split(items.last(upper), lists);
      return;
    }
  }
  std::vector<uint32_t>& list = lists.emplace_back(items.size());
  std::ranges::transform(items, list.begin(), &Item::triangle);
  std::ranges::sort(list);
}

}  // namespace

std::vector<std::vector<uint32_t>> SplitForUnwrapping(const Mesh& mesh) {
  std::vector<Item> items = ItemsOf(mesh);
  std::vector<std::vector<uint32_t>> lists;
  Split(items, lists);
  return lists;
}

Mesh Submesh(const Mesh& mesh, std::span<const uint32_t> triangles) {
  Mesh part;
  absl::flat_hash_map<uint32_t, uint32_t> renumbered;
  for (const uint32_t triangle : triangles) {
    if (!mesh.texel_scales.empty()) part.texel_scales.push_back(mesh.texel_scales[triangle]);
    for (uint32_t& vertex : part.triangles.emplace_back(mesh.triangles[triangle])) {
      const auto [found, added] = renumbered.try_emplace(vertex, part.positions.size());
      if (added) part.positions.push_back(mesh.positions[vertex]);
      if (added && !mesh.normals.empty()) part.normals.push_back(mesh.normals[vertex]);
      vertex = found->second;
    }
  }
  return part;
}

}  // namespace bakefarm
