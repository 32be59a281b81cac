#include "worker/rays/packed_octree.h"

#include <algorithm>
#include <optional>

namespace bakefarm {
namespace {

constexpr size_t kGroupTriangles = size_t{kLaneCount} * kLaneCount;
constexpr float kCellMargin = 0.01F;  // In voxels. Covers the slack with which cells list their triangles.

class OctreePacker {
 public:
  OctreePacker(const World& world, const Octree& octree, PackedOctree& packed)
      : octree_(octree), frame_(world, octree.cell), packed_(packed) {}

  PackedOctree::Node Run() { return Settle(VtCode::Root(), Visit(VtCode::Root())); }

 private:
  // A cell stays a list of triangles for as long as its parent might take them all in one leaf.
  struct Cell {
    std::vector<uint32_t> triangles;
    std::optional<PackedOctree::Node> node;
  };
  struct Item {
    uint32_t triangle;
    Box bounds;
  };

  Cell Visit(VtCode code) {
    if (code.Layer() == 0) return {{octree_.Triangles(code).begin(), octree_.Triangles(code).end()}};
    const uint32_t mask = octree_.ChildMask(code);
    std::vector<std::pair<VtCode, Cell>> children;
    std::vector<uint32_t> all;
    for (uint32_t octant = 0; octant < 8; ++octant) {
      if ((mask >> octant & 1U) == 0) continue;
      const Cell& child = children.emplace_back(code.Child(octant), Visit(code.Child(octant))).second;
      all.insert(all.end(), child.triangles.begin(), child.triangles.end());
    }
    std::ranges::sort(all);
    all.erase(std::ranges::unique(all).begin(), all.end());
    if (all.size() <= kGroupTriangles &&
        std::ranges::none_of(children, [](const auto& child) { return child.second.node.has_value(); })) {
      return {std::move(all)};
    }
    const PackedOctree::Node node{.first = static_cast<uint32_t>(packed_.nodes.size()),
                                  .child_mask = static_cast<uint8_t>(mask)};
    for (const auto& [child_code, child] : children) packed_.nodes.push_back(Settle(child_code, child));
    return {.node = node};
  }

  PackedOctree::Node Settle(VtCode code, const Cell& cell) {
    if (cell.node) return *cell.node;
    const auto voxel = static_cast<float>(frame_.GetWorld().grid.voxel_size_m);
    const Vec3 low = (code.Cell() * code.Side() - Int3::All(kTileVoxels / 2)).As<float>() * voxel;
    const Box cube{low, low + Vec3::All(static_cast<float>(code.Side()) * voxel)};
    std::vector<Item> items;
    items.reserve(cell.triangles.size());
    for (const uint32_t triangle : cell.triangles) {
      const Box bounds = BoundsOf(frame_.Positions(triangle));
      items.push_back(
          {triangle, Box{Max(bounds.low, cube.low), Min(bounds.high, cube.high)}.Grown(kCellMargin * voxel)});
    }
    Arrange(items);

    PackedOctree::Node leaf{.first = static_cast<uint32_t>(packed_.groups.size())};
    for (size_t first = 0; first < items.size(); first += kLaneCount) {
      if (first % kGroupTriangles == 0) {
        packed_.groups.push_back({.first_pack = static_cast<uint32_t>(packed_.packs.size())});
        ++leaf.groups;
      }
      AddPack(std::span(items).subspan(first, std::min<size_t>(kLaneCount, items.size() - first)));
    }
    return leaf;
  }

  // So that each run of eight is compact.
  static void Arrange(std::span<Item> items) {
    if (items.size() <= kLaneCount) return;
    Box centers;
    for (const Item& item : items) centers.Add(item.bounds.Center());
    const int half = RoundUp(static_cast<int>(items.size() / 2), kLaneCount);
    std::ranges::nth_element(
        items, items.begin() + half, {},
        [axis = LargestAxis(centers.Size())](const Item& item) { return item.bounds.Center()[axis]; });
    Arrange(items.first(half));
    Arrange(items.subspan(half));
  }

  void AddPack(std::span<const Item> items) {
    PackedOctree::Pack& pack = packed_.packs.emplace_back();
    Box bounds;
    for (int lane = 0; lane < std::ssize(items); ++lane) {
      const Corners<Vec3> corners = frame_.Positions(items[lane].triangle);
      for (int c = 0; c < 3; ++c) pack.corners[c].Set(lane, corners[c]);
      pack.triangles[lane] = items[lane].triangle;
      bounds.Add(items[lane].bounds);
    }
    PackedOctree::Group& group = packed_.groups.back();
    group.low.Set(static_cast<int>(group.packs), bounds.low);
    group.high.Set(static_cast<int>(group.packs), bounds.high);
    ++group.packs;
  }

  const Octree& octree_;
  Frame frame_;
  PackedOctree& packed_;
};

}  // namespace

PackedOctree::PackedOctree(const World& world, const Octree& octree) : cell(octree.cell) {
  root = OctreePacker(world, octree, *this).Run();
}

}  // namespace bakefarm
