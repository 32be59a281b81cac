#include "worker/lights/light_tree.h"

#include <algorithm>
#include <numeric>

#include "common/math/prefetch.h"

namespace bakefarm {
namespace {

LightBounds Combine(std::span<const LightBounds> lights, std::span<const uint32_t> members) {
  LightBounds all{.spread = 0, .cos_cutoff = 1, .range_m = 0};
  for (const uint32_t member : members) {
    const LightBounds& light = lights[member];
    all.box.Add(light.box);
    all.intensity += light.intensity;
    all.axis += light.axis / static_cast<float>(members.size());
    all.cos_cutoff = std::min(all.cos_cutoff, light.cos_cutoff);
    all.range_m = std::max(all.range_m, light.range_m);
  }
  for (const uint32_t member : members) {
    all.spread = std::max(all.spread, Length(lights[member].axis - all.axis) + lights[member].spread);
  }
  if (all.spread > 1) {
    all.axis = {};
    all.spread = 1;
  }
  return all;
}

// Splits at the median along the longest axis. Returns the size of the first part.
size_t Halve(std::span<const LightBounds> lights, std::span<uint32_t> members) {
  Box centers;
  for (const uint32_t member : members) centers.Add(lights[member].box.Center());
  const int axis = LargestAxis(centers.Size());
  const auto middle = members.begin() + std::ssize(members) / 2;
  std::ranges::nth_element(members, middle, {},
                           [&](uint32_t member) { return lights[member].box.Center()[axis]; });
  return members.size() / 2;
}

}  // namespace

LightTree::LightTree(std::span<const LightBounds> lights) : light_links_(lights.size()) {
  std::vector<uint32_t> all(lights.size());
  std::iota(all.begin(), all.end(), 0U);
  if (!all.empty()) Build(lights, all, {});
}

BAKEFARM_WIDE void LightTree::Sample(std::span<Descent> descents) const {
  constexpr size_t kAtOnce = 128;
  constexpr size_t kNodesInCache = 1024;
  std::array<Descent*, kAtOnce> going{};
  std::array<Lanes, kAtOnce> weights{};
  for (size_t first = 0; first < descents.size(); first += kAtOnce) {
    size_t count = std::min(kAtOnce, descents.size() - first);
    for (size_t i = 0; i < count; ++i) going[i] = &descents[first + i];
    while (count > 0) {
      for (size_t i = 0; i < count; ++i) {
        weights[i] = Weigh(nodes_[going[i]->choice.light], going[i]->point, going[i]->normal);
      }
      size_t kept = 0;
      for (size_t i = 0; i < count; ++i) {
        going[kept] = going[i];
        kept += static_cast<size_t>(Descend(*going[i], weights[i]));
      }
      count = kept;
      if (nodes_.size() < kNodesInCache) continue;
      for (size_t i = 0; i < count; ++i) Prefetch(nodes_[going[i]->choice.light]);
    }
  }
}

uint32_t LightTree::Build(std::span<const LightBounds> lights, std::span<uint32_t> members, Link parent) {
  std::vector<std::span<uint32_t>> parts = {members};
  while (parts.size() < std::min<size_t>(kWidth, members.size())) {
    const auto largest = std::ranges::max_element(parts, {}, &std::span<uint32_t>::size);
    const std::span<uint32_t> whole = *largest;
    const size_t half = Halve(lights, whole);
    *largest = whole.subspan(half);
    parts.insert(largest, whole.first(half));
  }

  const uint32_t index = nodes_.size();
  nodes_.push_back({.parent = parent});
  for (int slot = 0; slot < std::ssize(parts); ++slot) {
    const std::span<uint32_t> part = parts[slot];
    const LightBounds bounds = Combine(lights, part);
    if (part.size() == 1) light_links_[part[0]] = {index, slot};
    const uint32_t child = part.size() == 1 ? part[0] | kLeaf : Build(lights, part, {index, slot});
    // Grown by the rounding of coordinates, so that a light in a point's own plane is not missed.
    const Box box = bounds.box.Grown(1e-6F * MaxComponent(Max(Abs(bounds.box.low), Abs(bounds.box.high))));
    Node& node = nodes_[index];
    node.children[slot] = child;
    node.center.Set(slot, box.Center());
    node.half_size.Set(slot, box.Size() * 0.5F);
    node.axis.Set(slot, bounds.axis);
    node.radius[slot] = Length(box.Size()) / 2;
    node.intensity[slot] = bounds.intensity;
    node.spread[slot] = bounds.spread;
    node.cos_cutoff[slot] = bounds.cos_cutoff;
    node.range_m[slot] = bounds.range_m;
  }
  return index;
}

}  // namespace bakefarm
