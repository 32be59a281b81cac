#include "coordinator/rebake/repaging.h"

#include "coordinator/plan/packing_rules.h"

namespace bakefarm {
namespace {

int64_t TexelsIn(const Rect& rect) { return int64_t{rect.Size().x} * rect.Size().y; }

// The smallest hole that will do. What is left of it stays as two holes, aligned to cells of this side.
std::optional<Placement> TakeHole(BakeState& state, const std::vector<bool>& in_use, uint32_t tile, Int2 size,
                                  int cell) {
  std::vector<Sheet>& holes = state.holes;
  auto best = holes.end();
  for (auto hole = holes.begin(); hole != holes.end(); ++hole) {
    const bool fits = in_use[hole->page] && state.atlas.pages[hole->page].tile == tile &&
                      Min(hole->rect.Size(), size) == size;
    if (fits && (best == holes.end() || TexelsIn(hole->rect) < TexelsIn(best->rect))) best = hole;
  }
  if (best == holes.end()) return std::nullopt;
  const auto [page, rect] = *best;
  const Int2 corner = Min(rect.low + Int2{RoundUp(size.x, cell), RoundUp(size.y, cell)}, rect.high);
  *best = {page, {{corner.x, rect.low.y}, {rect.high.x, corner.y}}};
  holes.push_back({page, {{rect.low.x, corner.y}, rect.high}});
  return Placement{page, rect.low};
}

std::vector<bool> PagesInUse(const WorldAtlas& atlas, const std::vector<bool>& unplaced) {
  std::vector<bool> in_use(atlas.pages.size());
  for (uint32_t i = 0; i < atlas.instances.size(); ++i) {
    if (unplaced[i]) continue;
    for (const Sheet& sheet : SheetsOf(atlas, i)) in_use[sheet.page] = true;
  }
  return in_use;
}

// The last pages take the numbers of the empty ones. Returns each page's new number.
std::vector<uint32_t> DropEmptyPages(BakeState& state, const std::vector<bool>& in_use) {
  std::vector<uint32_t> numbers(in_use.size(), kNone);
  const auto count = static_cast<uint32_t>(std::ranges::count(in_use, true));
  for (uint32_t page = 0, last = in_use.size(); page < count; ++page) {
    uint32_t from = page;
    while (!in_use[from]) from = --last;
    numbers[from] = page;
    if (from == page) continue;
    state.atlas.pages[page] = state.atlas.pages[from];
    state.pages[page] = std::move(state.pages[from]);
  }
  state.atlas.pages.resize(count);
  state.pages.resize(count);
  for (Sheet& hole : state.holes) hole.page = numbers[hole.page];
  std::erase_if(state.holes,
                [](const Sheet& hole) { return hole.page == kNone || TexelsIn(hole.rect) == 0; });
  return numbers;
}

// Instances with equal layouts come to share one, and so to share a mesh in the output.
void Compact(WorldAtlas& atlas, const std::vector<uint32_t>& page_numbers) {
  std::vector<StoredLayout> layouts;
  std::vector<Placement> placements;
  absl::flat_hash_map<Digest, uint32_t> known;
  for (uint32_t i = 0; i < atlas.instances.size(); ++i) {
    if (atlas.instances[i].layout == kNone) continue;
    const StoredLayout& layout = atlas.layouts[atlas.instances[i].layout];
    const auto [number, added] = known.try_emplace(layout.layout.Id() + layout.charts.Id(), layouts.size());
    if (added) layouts.push_back(layout);
    const auto first = static_cast<uint32_t>(placements.size());
    for (const Sheet& sheet : SheetsOf(atlas, i)) {
      placements.push_back({page_numbers[sheet.page], sheet.rect.low});
    }
    atlas.instances[i] = {number->second, first};
  }
  atlas.layouts = std::move(layouts);
  atlas.placements = std::move(placements);
}

}  // namespace

void PlaceNewSheets(const BakeContext& bake, std::span<const uint32_t> instances, BakeState& state) {
  WorldAtlas& atlas = state.atlas;
  std::vector<bool> unplaced(atlas.instances.size());
  for (const uint32_t instance : instances) unplaced[instance] = true;
  std::vector<bool> in_use = PagesInUse(atlas, unplaced);

  struct Waiting {
    std::vector<Int2> sizes;
    std::vector<uint32_t> placements;
  };
  std::map<uint32_t, Waiting> by_tile;
  for (const uint32_t instance : instances) {
    const uint32_t tile = bake.world.scene.instances[instance].tile;
    atlas.instances[instance].first_placement = atlas.placements.size();
    for (const Int2 size : atlas.layouts[atlas.instances[instance].layout].sheet_sizes) {
      const std::optional<Placement> hole =
          TakeHole(state, in_use, tile, size, PackingFor(bake.settings).cell_texels());
      if (!hole) {
        by_tile[tile].sizes.push_back(size);
        by_tile[tile].placements.push_back(atlas.placements.size());
      }
      atlas.placements.push_back(hole.value_or(Placement{}));
    }
  }
  for (const auto& [tile, waiting] : by_tile) {
    Ticket ticket = StartPaging(bake.job, bake.settings, waiting.sizes);
    const auto packing = bake.job.Await<Packing>(ticket);
    for (size_t i = 0; i < waiting.placements.size(); ++i) {
      atlas.placements[waiting.placements[i]] = {
          static_cast<uint32_t>(atlas.pages.size()) + packing.placements[i].page,
          packing.placements[i].offset};
    }
    for (const Int2 size : packing.page_sizes) atlas.pages.push_back({size, tile});
  }
  in_use.resize(atlas.pages.size(), true);
  state.pages.resize(atlas.pages.size());
  Compact(atlas, DropEmptyPages(state, in_use));
}

}  // namespace bakefarm
