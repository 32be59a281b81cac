#include "worker/rays/bvh.h"

#include <algorithm>

#include "worker/rays/crossing.h"
#include "worker/rays/embree_device.h"
#include "worker/rays/wide_tree.h"

namespace bakefarm {
namespace {

// A large triangle's box would overlap many small ones, so it is cut up first (Karras and Aila, 2013).
constexpr double kExtraPiecesPerTriangle = 0.3;
// Of a triangle's rounding error: more than a box test makes, and less than lifts a ray off its face.
constexpr float kBoxMargin = 0.25F;

// The parts of a triangle within a box, on each side of a plane.
std::array<Box, 2> CutInTwo(const Corners<Vec3>& corners, const Box& box, int axis, float at) {
  std::array<Box, 2> parts;
  for (int edge = 0; edge < 3; ++edge) {
    const Vec3 from = corners[edge];
    const Vec3 to = corners[NextCorner(edge)];
    parts[from[axis] > at ? 1 : 0].Add(from);
    if ((from[axis] > at) == (to[axis] > at)) continue;
    const double along = (double{at} - from[axis]) / (double{to[axis]} - from[axis]);
    for (Box& part : parts) part.Add(Lerp(from.As<double>(), to.As<double>(), along).As<float>());
  }
  for (Box& part : parts) part = {Max(part.low, box.low), Min(part.high, box.high)};
  return parts;
}

// Cuts fall on a grid of powers of two, so that those of neighbours line up.
void AddPieces(uint32_t triangle, const Corners<Vec3>& corners, const Box& box, int count,
               std::vector<WideTree::Item>& pieces) {
  if (count > 1) {
    const int axis = LargestAxis(box.Size());
    const float cell = std::exp2(std::floor(std::log2(box.Size()[axis] / 2)));
    const std::array<Box, 2> parts =
        CutInTwo(corners, box, axis, std::round(box.Center()[axis] / cell) * cell);
    if (MinComponent(parts[0].Size()) >= 0 && MinComponent(parts[1].Size()) >= 0) {
      AddPieces(triangle, corners, parts[0], count / 2, pieces);
      return AddPieces(triangle, corners, parts[1], count - count / 2, pieces);
    }
  }
  const Box grown = box.Grown(kBoxMargin * RoundingError(corners));
  pieces.push_back({.low = grown.low, .high = grown.high, .id = triangle});
}

std::vector<WideTree::Item> PiecesOf(const World& world, const WorldTile& tile) {
  double surface = 1e-30;
  for (uint32_t t = tile.begin; t < tile.end; ++t) surface += BoundsOf(world.positions[t]).SurfaceArea();
  const double pieces_per_m2 = kExtraPiecesPerTriangle * (tile.end - tile.begin) / surface;
  std::vector<WideTree::Item> pieces;
  for (uint32_t t = tile.begin; t < tile.end; ++t) {
    const Box box = BoundsOf(world.positions[t]);
    AddPieces(t, world.positions[t], box, 1 + static_cast<int>(box.SurfaceArea() * pieces_per_m2), pieces);
  }
  return pieces;
}

std::array<uint32_t, kLaneCount> FarToNear(const std::vector<const WideTree::Branch*>& children) {
  std::array<uint32_t, kLaneCount> order{};
  for (uint32_t octant = 0; octant < 8; ++octant) {
    const auto sign = [&](uint32_t bit) { return (octant & bit) != 0 ? -1.0F : 1.0F; };
    Lanes depths{};
    for (size_t i = 0; i < children.size(); ++i) {
      depths[i] = Dot(children[i]->GetBox().Center(), Vec3{sign(1), sign(2), sign(4)});
    }
    for (uint32_t i = 0; i < kLaneCount; ++i) {
      uint32_t farther = 0;
      for (uint32_t k = 0; k < kLaneCount; ++k) {
        farther += static_cast<uint32_t>(k < i ? depths[k] >= depths[i] : depths[k] > depths[i]);
      }
      order[farther] |= i << (BvhNode::kOrderBits * octant);
    }
  }
  return order;
}

class BvhBuilder {
 public:
  BvhBuilder(const World& world, int threads, uint32_t leaf_size)
      : world_(world), leaf_size_(leaf_size), device_(NewEmbreeDevice(threads)) {}

  Bvh Build() && {
    std::vector<BvhPortal> tiles;
    std::vector<WideTree::Item> boxes;
    const Frame common = Frame::OfTile(world_, 0);
    for (const WorldTile& tile : world_.tiles) {
      if (tile.begin >= tile.end) continue;
      const WideTree tree(device_.get(), PiecesOf(world_, tile), leaf_size_);
      const Box box = tree.Root().GetBox().Moved(common.OriginOf(tile.cell));
      const Box grown = box.Grown(RoundingError({box.low, box.high, {}}));
      boxes.push_back({.low = grown.low, .high = grown.high, .id = static_cast<uint32_t>(tiles.size())});
      tiles.push_back({tile.cell, AddTriangles(tree.Root(), 0)});
    }
    if (tiles.size() == 1) bvh_.root = tiles[0];
    if (tiles.size() > 1) {
      bvh_.root = AddTiles(WideTree(device_.get(), std::move(boxes), 1).Root(), tiles, most_waiting_);
    }
    if (most_waiting_ > Bvh::kMostWaiting) {
      throw std::runtime_error("the scene's boxes nest too deeply to trace");
    }
    return std::move(bvh_);
  }

 private:
  // `link_to(child, how many then wait)` adds each child.
  BvhLink AddNode(const WideTree::Branch& branch, int waiting, auto link_to) {
    const auto index = static_cast<uint32_t>(bvh_.nodes.size());
    bvh_.nodes.emplace_back();
    const std::vector<const WideTree::Branch*> children = branch.Children();
    waiting += kLaneCount - 1;
    most_waiting_ = std::max(most_waiting_, waiting + 1);
    BvhNode node{.order = FarToNear(children)};
    for (size_t i = 0; i < kLaneCount; ++i) {
      const Box box = i < children.size() ? children[i]->GetBox() : Box();
      for (size_t axis = 0; axis < 3; ++axis) {
        node.planes[2 * axis][i] = box.low[static_cast<int>(axis)];
        node.planes[2 * axis + 1][i] = box.high[static_cast<int>(axis)];
      }
      node.children[i] =
          i < children.size() ? link_to(*children[i], waiting) : BvhLink(BvhLink::Kind::kEnd, 0);
    }
    bvh_.nodes[index] = node;
    return {BvhLink::Kind::kNode, index};
  }

  BvhLink AddTriangles(const WideTree::Branch& branch, int waiting) {
    return AddNode(branch, waiting, [&](const WideTree::Branch& child, int then_waiting) {
      return child.IsLeaf() ? AddLeaf(child.Ids()) : AddTriangles(child, then_waiting);
    });
  }

  BvhPortal AddTiles(const WideTree::Branch& branch, const std::vector<BvhPortal>& tiles, int waiting) {
    return {world_.tiles[0].cell,
            AddNode(branch, waiting, [&](const WideTree::Branch& child, int then_waiting) {
              const BvhPortal portal =
                  child.IsLeaf() ? tiles[child.Ids()[0]] : AddTiles(child, tiles, then_waiting);
              bvh_.portals.push_back(portal);
              return BvhLink(BvhLink::Kind::kPortal, bvh_.portals.size() - 1);
            })};
  }

  BvhLink AddLeaf(const std::vector<uint32_t>& triangles) {
    BvhLeaf& leaf = bvh_.leaves.emplace_back();
    leaf.triangles.fill(kNone);
    for (size_t lane = 0; lane < triangles.size(); ++lane) {
      const uint32_t t = triangles[lane];
      const bool plain = world_.TraitsOf(t).StopsEveryRay() && world_.IsSolid(t);
      leaf.triangles[lane] = plain ? t | kPlainFace : t;
      for (int axis = 0; axis < 3; ++axis) {
        for (int c = 0; c < 3; ++c) leaf.axes[axis].corners[c][lane] = world_.positions[t][c][axis];
        leaf.axes[axis].normal[lane] = world_.face_normals[t][axis];
      }
    }
    return {BvhLink::Kind::kLeaf, static_cast<uint32_t>(bvh_.leaves.size() - 1)};
  }

  const World& world_;
  uint32_t leaf_size_;
  std::shared_ptr<RTCDeviceTy> device_;
  Bvh bvh_;
  int most_waiting_ = 0;
};

}  // namespace

Bvh BuildBvh(const World& world, int threads, uint32_t leaf_size) {
  return BvhBuilder(world, threads, leaf_size).Build();
}

}  // namespace bakefarm
