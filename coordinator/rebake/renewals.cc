#include "coordinator/rebake/renewals.h"

#include "common/atlas/blocks.h"
#include "coordinator/regions/gather_nearby.h"

namespace bakefarm {
namespace {

// Drift is a bound, and the real change is a fraction of it, so this is below a bake's noise.
constexpr float kMostDrift = 0.02F;
constexpr int kLargestWholeSheet = 4 * kBlockSide * kBlockSide;
// Past this share of a small world, the rest is worth lighting roughly, so that paths can end in its cache.
constexpr double kShareWorthACache = 0.1;

// The texels of a sheet that a square of its drift covers.
Rect TexelsOfSquare(const Grid<float>& drift, Int2 sheet_size, Int2 square) {
  return {square * sheet_size / drift.Size(), (square + Int2{1, 1}) * sheet_size / drift.Size()};
}

// A large sheet is renewed in blocks: those with or beside a square that has drifted.
std::vector<Rect> StaleParts(const Grid<float>& drift, Int2 size) {
  const std::array pages = {Page{size}};
  const BlockIndex blocks(pages);
  std::set<uint32_t> stale;
  drift.rect.ForEach([&](Int2 square) {
    if (drift[square] <= kMostDrift) return;
    const Rect texels = TexelsOfSquare(drift, size, square);
    blocks.ForEachIn(0, texels.Grown(texels.Size().x / 2), [&](uint32_t block) { stale.insert(block); });
  });
  if (!stale.empty() && size.x * size.y <= kLargestWholeSheet) return {Rect{{}, size}};
  std::vector<Rect> parts;
  parts.reserve(stale.size());
  for (const uint32_t block : stale) parts.push_back(blocks[block].rect);
  return parts;
}

}  // namespace

std::vector<Renewal> FindRenewals(const BakeState& state, const std::vector<bool>& wholly) {
  std::vector<Renewal> renewals;
  for (uint32_t instance = 0; instance < wholly.size(); ++instance) {
    const uint32_t layout = state.atlas.instances[instance].layout;
    if (layout == kNone || (!wholly[instance] && state.drift[instance].empty())) continue;
    const std::vector<Int2>& sizes = state.atlas.layouts[layout].sheet_sizes;
    for (uint32_t sheet = 0; sheet < sizes.size(); ++sheet) {
      for (const Rect& rect : wholly[instance] ? std::vector{Rect{{}, sizes[sheet]}}
                                               : StaleParts(state.drift[instance][sheet], sizes[sheet])) {
        renewals.push_back({instance, sheet, rect});
      }
    }
  }
  return renewals;
}

void ClearDrift(std::span<const Renewal> renewals, BakeState& state) {
  for (const auto& [instance, sheet, rect] : renewals) {
    if (sheet >= state.drift[instance].size()) continue;
    Grid<float>& drift = state.drift[instance][sheet];
    const Int2 size = SheetsOf(state.atlas, instance)[sheet].rect.Size();
    drift.rect.ForEach([&](Int2 square) {
      const Rect texels = TexelsOfSquare(drift, size, square);
      if (rect.Contains((texels.low + texels.high) / Int2{2, 2})) drift[square] = 0;
    });
  }
}

std::vector<uint32_t> InstancesOf(std::span<const Renewal> renewals) {
  std::vector<uint32_t> instances;
  for (const Renewal& renewal : renewals) {
    if (instances.empty() || instances.back() != renewal.instance) instances.push_back(renewal.instance);
  }
  return instances;
}

double TexelsOfInstance(const WorldAtlas& atlas, uint32_t instance) {
  const uint32_t layout = atlas.instances[instance].layout;
  if (layout == kNone) return 0;
  double texels = 0;
  for (const Int2 size : atlas.layouts[layout].sheet_sizes) texels += size.x * size.y;
  return texels;
}

double ShareOf(std::span<const Renewal> renewals, const WorldAtlas& atlas) {
  double renewed = 0;
  for (const Renewal& renewal : renewals) renewed += renewal.rect.Size().x * renewal.rect.Size().y;
  double all = 0;
  for (uint32_t instance = 0; instance < atlas.instances.size(); ++instance) {
    all += TexelsOfInstance(atlas, instance);
  }
  return renewed / std::max(all, 1.0);
}

std::vector<Assignment> AssignEverything(const BakeContext& bake) {
  std::vector<Assignment> assignments(bake.regions.Count());
  for (uint32_t tile = 0; tile < bake.world.scene.tiles.size(); ++tile) {
    Assignment& assignment = assignments[bake.regions.IsWhole() ? 0 : tile];
    std::ranges::copy(bake.regions.OfTile(tile), std::back_inserter(assignment.instances));
    assignment.tiles.push_back(tile);
  }
  return assignments;
}

std::vector<Assignment> Assign(const BakeContext& bake, const WorldAtlas& atlas,
                               std::span<const Renewal> renewals, const std::set<uint32_t>& tiles) {
  // Probes take so many paths that a cache always pays.
  if (bake.regions.IsWhole() && ShareOf(renewals, atlas) > (tiles.empty() ? kShareWorthACache : 0)) {
    std::vector<Assignment> all = AssignEverything(bake);
    all[0].renewals.assign(renewals.begin(), renewals.end());
    all[0].tiles.assign(tiles.begin(), tiles.end());
    return all;
  }
  std::vector<Assignment> assignments;
  for (std::vector<uint32_t>& group : GatherInstances(bake.regions, InstancesOf(renewals))) {
    Assignment& assignment =
        assignments.emplace_back(Assignment{.instances = std::move(group), .repacked = true});
    for (const uint32_t instance : assignment.instances) {
      std::ranges::copy(std::ranges::equal_range(renewals, instance, {}, &Renewal::instance),
                        std::back_inserter(assignment.renewals));
    }
  }
  for (const uint32_t tile : tiles) assignments.push_back({.tiles = {tile}});
  return assignments;
}

}  // namespace bakefarm
