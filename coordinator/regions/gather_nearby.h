#pragma once

#include <ranges>

#include "coordinator/regions/regions.h"

namespace bakefarm {

// Sorts places into groups that are each small enough to be one region, and returns their indices.
inline std::vector<std::vector<uint32_t>> GatherNearby(const Regions& regions, std::span<const DBox> places) {
  const TileGrid& grid = regions.GetGrid();
  std::map<Int3, std::pair<DBox, std::vector<uint32_t>>> by_tile;
  for (uint32_t i = 0; i < places.size(); ++i) {
    auto& [bounds, members] = by_tile[regions.IsWhole() ? Int3{} : grid.TileAt(places[i].Center())];
    bounds.Add(places[i]);
    members.push_back(i);
  }
  std::vector<DBox> group_bounds;
  std::vector<std::vector<uint32_t>> groups;
  for (const auto& [bounds, members] : by_tile | std::views::values) {
    const auto near = std::ranges::find_if(group_bounds, [&](DBox both) {
      both.Add(bounds);
      return MaxComponent(both.Size()) <= grid.TileSize();
    });
    const size_t group = near - group_bounds.begin();
    group_bounds.resize(std::max(group + 1, groups.size()));
    groups.resize(group_bounds.size());
    group_bounds[group].Add(bounds);
    groups[group].insert(groups[group].end(), members.begin(), members.end());
  }
  return groups;
}

// The same for instances. Each group is in the world's order.
inline std::vector<std::vector<uint32_t>> GatherInstances(const Regions& regions,
                                                          std::span<const uint32_t> instances) {
  std::vector<DBox> places;
  for (const uint32_t instance : instances) places.push_back(regions.BoundsOf(instance));
  std::vector<std::vector<uint32_t>> groups = GatherNearby(regions, places);
  for (std::vector<uint32_t>& group : groups) {
    for (uint32_t& member : group) member = instances[member];
    std::ranges::sort(group);
  }
  return groups;
}

}  // namespace bakefarm
