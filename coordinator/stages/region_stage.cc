#include "coordinator/stages/region_stage.h"

#include "coordinator/regions/region_atlas.h"
#include "coordinator/stages/finishing_stage.h"
#include "coordinator/stages/layout_stage.h"
#include "coordinator/stages/lighting_stage.h"
#include "coordinator/stages/stitching_stage.h"
#include "coordinator/stages/tile_stage.h"

namespace bakefarm {
namespace {

constexpr int kContextTexels = 8;  // Round what is renewed, for the denoiser.

// Gives the sheets new pages that hold nothing else.
void Repack(Job& job, const Settings& settings, Atlas& atlas) {
  std::vector<Int2> sizes(atlas.placements.size());
  for (const auto [layout, first] : atlas.instances) {
    if (layout != kNone) std::ranges::copy(atlas.layouts[layout].sheet_sizes, sizes.begin() + first);
  }
  Ticket ticket = StartPaging(job, settings, sizes);
  auto packing = job.Await<Packing>(ticket);
  const uint32_t tile = atlas.pages[0].tile;
  atlas.placements = std::move(packing.placements);
  atlas.pages.clear();
  for (const Int2 size : packing.page_sizes) atlas.pages.push_back({size, tile});
}

std::vector<Paste> PastesOf(const Assignment& assignment, const Region& region, const RegionAtlas& own,
                            const WorldAtlas& world) {
  std::vector<Paste> pastes;
  for (const auto& [instance, sheet, rect] : assignment.renewals) {
    const Sheet from = SheetsOf(own.atlas, region.local.at(instance))[sheet];
    const Sheet to = SheetsOf(world, instance)[sheet];
    pastes.push_back({{from.page, {from.rect.low + rect.low, from.rect.low + rect.high}},
                      {to.page, to.rect.low + rect.low}});
  }
  for (uint32_t page = 0; assignment.renewals.empty() && page < own.world_pages.size(); ++page) {
    pastes.push_back({{page, {{}, own.atlas.pages[page].size}}, {own.world_pages[page]}});
  }
  return pastes;
}

std::vector<bool> BlocksUnder(const Atlas& atlas, std::span<const Paste> pastes) {
  const BlockIndex index(atlas.pages);
  std::vector<bool> blocks(index.Count());
  for (const Paste& paste : pastes) {
    index.ForEachIn(paste.from.page, paste.from.rect.Grown(kContextTexels),
                    [&](uint32_t block) { blocks[block] = true; });
  }
  return blocks;
}

// Seams run between the assignment's instances and any that touch them.
class SeamSearch {
 public:
  SeamSearch(const BakeContext& bake, Job& job, const WorldAtlas& world, const Region& region,
             const DBox& bounds) {
    const RegionAtlas touching(world, region, bake.regions.Overlapping(bounds.Grown(world.texel_size_m)));
    world_pages_ = touching.world_pages;
    tickets_ = StartSeams(job, touching.With(region));
  }

  std::vector<SeamPoint> Await(Job& job) {
    std::vector<SeamPoint> all;
    for (Ticket& ticket : tickets_) {
      std::ranges::copy(job.Await<std::vector<SeamPoint>>(ticket), std::back_inserter(all));
    }
    for (SeamPoint& point : all) {
      for (PagePoint& side : point.sides) side.page = world_pages_[side.page];
    }
    return all;
  }

 private:
  std::vector<uint32_t> world_pages_;
  std::vector<Ticket> tickets_;
};

}  // namespace

LitRegion LightRegion(const BakeContext& bake, Job& job, const WorldAtlas& atlas,
                      const Assignment& assignment, Draft* draft) {
  const DBox bounds = bake.regions.BoundsOf(
      assignment.instances.empty() ? bake.regions.OfTile(assignment.tiles.at(0)) : assignment.instances);
  const std::shared_ptr<const Region> region = bake.regions.Around({&bounds, 1});
  RegionAtlas own(atlas, *region, assignment.instances);
  if (assignment.repacked) Repack(job, bake.settings, own.atlas);
  if (!std::ranges::is_sorted(own.world_pages)) draft = nullptr;  // It numbers its blocks otherwise.
  const MappedScene mapped = own.With(*region);

  LitRegion result{.pastes = PastesOf(assignment, *region, own, atlas)};
  const LightingScope scope{atlas.TexelCount(), BlocksUnder(own.atlas, result.pastes), assignment.repacked};
  LitAtlas lit;
  std::vector<Blob> caches;
  if (!result.pastes.empty()) {
    Lighting lighting(job, mapped, bake.settings, bake.layers, scope, draft);
    lit = lighting.Run();
    if (AnyTileOutputs(bake.settings)) caches = lighting.Caches();
  }
  result.tile_files =
      BakeTileOutputs(bake, job, *region, mapped, std::exchange(caches, {}), assignment.tiles);
  if (result.pastes.empty()) return result;

  result.texels = lit.summary.texels;
  result.samples = lit.summary.samples;
  result.notes = lit.notes;
  SeamSearch seams(bake, job, atlas, *region, bounds);
  for (const FinishedTexels& page : DenoisePages(job, mapped, std::move(lit), scope.refined)) {
    result.pages.emplace_back().Set(page);
  }
  result.seams = Stored(seams.Await(job));
  return result;
}

}  // namespace bakefarm
