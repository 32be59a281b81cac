#include "worker/rays/wide_tree.h"

#include <algorithm>
#include <span>

#include "worker/rays/embree_device.h"

namespace bakefarm {
namespace {

constexpr float kLeafCost = 1.8F;  // In visits to a node.
constexpr unsigned kMostBinaryLevels = 64;

static_assert(sizeof(WideTree::Item) == sizeof(RTCBuildPrimitive));

Box BoxOfEmbree(const auto& b) {
  return {{b.lower_x, b.lower_y, b.lower_z}, {b.upper_x, b.upper_y, b.upper_z}};
}

WideTree::Branch* NewBranch(RTCThreadLocalAllocator memory) {
  return new (rtcThreadLocalAlloc(memory, sizeof(WideTree::Branch), alignof(WideTree::Branch)))
      WideTree::Branch;
}

}  // namespace

WideTree::WideTree(RTCDevice device, std::vector<Item> items, uint32_t leaf_size)
    : memory_(rtcNewBVH(device), rtcReleaseBVH) {
  RTCBuildArguments args = rtcDefaultBuildArguments();
  args.bvh = memory_.get();
  args.primitives = reinterpret_cast<RTCBuildPrimitive*>(items.data());
  args.primitiveCount = args.primitiveArrayCapacity = items.size();
  args.maxDepth = kMostBinaryLevels;
  args.sahBlockSize = args.maxLeafSize = leaf_size;
  args.minLeafSize = (leaf_size + 1) / 2;
  args.traversalCost = 0.1F;  // Most of these levels are merged away.
  args.createNode = [](RTCThreadLocalAllocator memory, unsigned, void*) -> void* {
    return NewBranch(memory);
  };
  args.setNodeChildren = [](void* node, void** halves, unsigned, void*) {
    static_cast<Branch*>(node)->halves_ = {static_cast<Branch*>(halves[0]), static_cast<Branch*>(halves[1])};
  };
  args.setNodeBounds = [](void* node, const RTCBounds** halves, unsigned count, void*) {
    for (const RTCBounds* half : std::span(halves, count)) {
      static_cast<Branch*>(node)->box_.Add(BoxOfEmbree(*half));
    }
  };
  args.createLeaf = [](RTCThreadLocalAllocator memory, const RTCBuildPrimitive* members, size_t count,
                       void*) -> void* {
    Branch* leaf = NewBranch(memory);
    for (const RTCBuildPrimitive& member : std::span(members, count)) {
      leaf->ids_[leaf->count_++] = member.primID;
      leaf->box_.Add(BoxOfEmbree(member));
    }
    return leaf;
  };
  root_ = static_cast<Branch*>(rtcBuildBVH(&args));
  ThrowIfFailed(device);
  root_->Price(leaf_size);
}

// A ray meets a box in proportion to its surface.
void WideTree::Branch::Price(uint32_t leaf_size) {
  const float surface = box_.SurfaceArea();
  costs_.fill(surface * kLeafCost);
  const auto [first, second] = halves_;
  if (first == nullptr) return;
  first->Price(leaf_size);
  second->Price(leaf_size);
  count_ = first->count_ + second->count_;

  Lanes opened{};
  for (int places = 2; places <= kLaneCount; ++places) {
    for (int share = 1; share < places; ++share) {
      const float cost = first->costs_[share - 1] + second->costs_[places - share - 1];
      if (share > 1 && cost >= opened[places - 1]) continue;
      opened[places - 1] = cost;
      first_places_[places - 1] = share;
    }
  }
  is_leaf_ = count_ <= leaf_size && costs_[0] <= surface + opened.back();
  if (!is_leaf_) costs_.fill(surface + opened.back());
  for (int places = 2; places < kLaneCount; ++places) {
    if (opened[places - 1] <= costs_[0]) {
      costs_[places - 1] = opened[places - 1];
    } else {
      first_places_[places - 1] = 0;
    }
  }
}

void WideTree::Branch::AddIds(std::vector<uint32_t>& ids) const {
  if (halves_[0] == nullptr) ids.insert(ids.end(), ids_.begin(), ids_.begin() + count_);
  for (const Branch* half : halves_) {
    if (half != nullptr) half->AddIds(ids);
  }
}

std::vector<uint32_t> WideTree::Branch::Ids() const {
  std::vector<uint32_t> ids;
  AddIds(ids);
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
  return ids;
}

void WideTree::Branch::AddChildren(int places, std::vector<const Branch*>& children) const {
  const int share = first_places_[places - 1];
  if (share == 0) return children.push_back(this);
  halves_[0]->AddChildren(share, children);
  halves_[1]->AddChildren(places - share, children);
}

std::vector<const WideTree::Branch*> WideTree::Branch::Children() const {
  std::vector<const Branch*> children;
  AddChildren(is_leaf_ ? 1 : kLaneCount, children);
  return children;
}

}  // namespace bakefarm
