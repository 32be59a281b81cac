#include "worker/rays/octree.h"

#include <algorithm>

namespace bakefarm {
namespace {

// In voxels. It covers the rounding of a ray's path through the cells.
constexpr double kSlack = 2e-3;

// By separating axes: the cube's, the triangle's normal, and the nine cross products of their edges.
bool Touches(const Corners<DVec3>& triangle, DVec3 center, double half_side) {
  const Corners<DVec3> v = {triangle[0] - center, triangle[1] - center, triangle[2] - center};
  if (!BoundsOf(v).Overlaps(DBox{{}, {}}.Grown(half_side))) return false;
  const auto separates = [&](DVec3 axis) {
    const DVec3 along{Dot(v[0], axis), Dot(v[1], axis), Dot(v[2], axis)};
    const double radius = Dot(Abs(axis), DVec3::All(half_side));
    return MinComponent(along) > radius || MaxComponent(along) < -radius;
  };
  if (separates(AreaNormal(v))) return false;
  for (int edge = 0; edge < 3; ++edge) {
    const DVec3 e = v[NextCorner(edge)] - v[edge];
    if (separates({0, -e.z, e.y}) || separates({e.z, 0, -e.x}) || separates({-e.y, e.x, 0})) return false;
  }
  return true;
}

class Voxelizer {
 public:
  Voxelizer(const World& world, Int3 cell) : world_(world), octree_{.cell = cell} {}

  Octree Run() && {
    const Frame frame(world_, octree_.cell);
    const Box cube = Box{{}, {}}.Grown(static_cast<float>(world_.grid.TileSize() * 0.501));
    std::vector<uint32_t> candidates;
    for (const WorldTile& tile : world_.tiles) {
      if (!frame.BoundsOf(tile).Overlaps(cube)) continue;
      for (uint32_t t = tile.begin; t < tile.end; ++t) candidates.push_back(t);
    }
    Add(VtCode::Root(), candidates);

    octree_.slots.resize(2 * nodes_.size() + 1);
    for (const Octree::Slot& node : nodes_) octree_.slots[octree_.Find(node.code)] = node;
    return std::move(octree_);
  }

 private:
  Corners<DVec3> InVoxels(uint32_t triangle) const {
    const DVec3 shift = world_.grid.Origin(world_.tiles[world_.looks[triangle].tile].cell - octree_.cell);
    Corners<DVec3> corners;
    for (int c = 0; c < 3; ++c) {
      corners[c] = (world_.positions[triangle][c].As<double>() + shift) / world_.grid.voxel_size_m +
                   DVec3::All(kTileVoxels / 2.0);
    }
    return corners;
  }

  // Returns whether the cell holds anything.
  bool Add(VtCode code, std::span<const uint32_t> candidates) {
    std::vector<uint32_t>& inside = by_layer_[code.Layer()];
    inside.clear();
    const double side = code.Side();
    const DVec3 center = (code.Cell().As<double>() + DVec3::All(0.5)) * side;
    for (const uint32_t triangle : candidates) {
      if (Touches(InVoxels(triangle), center, side / 2 + kSlack)) inside.push_back(triangle);
    }
    if (inside.empty()) return false;
    if (code.Layer() == 0) {
      nodes_.push_back({code.Bits(), ListOf(inside)});
      return true;
    }
    uint32_t mask = 0;
    for (uint32_t octant = 0; octant < 8; ++octant) {
      if (Add(code.Child(octant), inside)) mask |= 1U << octant;
    }
    if (mask != 0) nodes_.push_back({code.Bits(), mask});
    return mask != 0;
  }

  // The voxels of a large face share one list.
  uint32_t ListOf(std::span<const uint32_t> triangles) {
    std::vector<uint32_t>& lists = octree_.lists;
    if (lists.empty() || !std::ranges::equal(triangles, std::span(lists).subspan(last_list_ + 1))) {
      last_list_ = lists.size();
      lists.push_back(triangles.size());
      lists.insert(lists.end(), triangles.begin(), triangles.end());
    }
    return last_list_;
  }

  const World& world_;
  Octree octree_;
  std::vector<Octree::Slot> nodes_;
  std::array<std::vector<uint32_t>, kRootLayer + 1> by_layer_;
  uint32_t last_list_ = 0;
};

}  // namespace

Octree Voxelize(const World& world, Int3 cell) { return Voxelizer(world, cell).Run(); }

}  // namespace bakefarm
