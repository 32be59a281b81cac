#include "coordinator/regions/region_atlas.h"

namespace bakefarm {

RegionAtlas::RegionAtlas(const WorldAtlas& world, const Region& region, std::span<const uint32_t> mapped)
    : atlas{.texel_size_m = world.texel_size_m,
            .instances = std::vector<InstanceLayout>(region.instances.size())} {
  absl::flat_hash_map<uint32_t, uint32_t> layouts;
  std::set<std::pair<uint32_t, uint32_t>> pages;  // By tile, as a tile's bounce cache is a run of pages.
  for (const uint32_t number : mapped) {
    if (number == kNone || world.instances[number].layout == kNone) continue;
    const uint32_t local = region.local.at(number);
    const auto [layout, added] = layouts.try_emplace(world.instances[number].layout, atlas.layouts.size());
    if (added) atlas.layouts.push_back(world.layouts[layout->first].layout.Load());
    atlas.instances[local] = {layout->second, static_cast<uint32_t>(atlas.placements.size())};
    for (const Sheet& sheet : SheetsOf(world, number)) {
      atlas.placements.push_back({sheet.page, sheet.rect.low});
      pages.emplace(region.tiles[local], sheet.page);
    }
  }
  absl::flat_hash_map<uint32_t, uint32_t> local_pages;
  for (const auto& [tile, page] : pages) {
    local_pages[page] = atlas.pages.size();
    atlas.pages.push_back({world.pages[page].size, tile});
    world_pages.push_back(page);
  }
  for (Placement& placement : atlas.placements) placement.page = local_pages[placement.page];
}

}  // namespace bakefarm
