#include "coordinator/stages/merge_stage.h"

#include "common/texture/mips.h"
#include "coordinator/stages/stitching_stage.h"

namespace bakefarm {
namespace {

std::set<uint32_t> PagesOf(const LitRegion& region) {
  std::set<uint32_t> pages;
  for (const Paste& paste : region.pastes) pages.insert(paste.to.page);
  return pages;
}

void PasteTexels(const LitRegion& region, const LayerPlan& layers, BakeState& state) {
  std::vector<FinishedTexels> sources;
  sources.reserve(region.pages.size());
  for (const PageState& page : region.pages) sources.push_back(page.texels.Load());
  for (const uint32_t number : PagesOf(region)) {
    PageState& page = state.pages[number];
    FinishedTexels texels = page.IsLit()
                                ? page.texels.Load()
                                : FinishedTexels::Blank({{}, state.atlas.pages[number].size}, layers.Count());
    if (!page.IsLit()) std::ranges::fill(texels.inspection.cells, Rgba8{0, 0, 0, kUnusedTexel});
    for (const Paste& paste : region.pastes) {
      if (paste.to.page == number) {
        texels.Paste(sources[paste.from.page].Moved(paste.from.rect, paste.to.offset));
      }
    }
    page.Set(texels);
  }
}

// 1 where the regions gave new texels. Only for the pages that `wanted` accepts.
std::vector<Grid<uint8_t>> LitMasks(std::span<const LitRegion> regions, const WorldAtlas& atlas,
                                    auto wanted) {
  std::vector<Grid<uint8_t>> masks(atlas.pages.size());
  for (const LitRegion& region : regions) {
    for (const Paste& paste : region.pastes) {
      if (!wanted(paste.to.page)) continue;
      Grid<uint8_t>& mask = masks[paste.to.page];
      if (mask.cells.empty()) mask = Grid<uint8_t>(atlas.pages[paste.to.page].size);
      mask.Paste(Grid<uint8_t>(paste.Target(), 1));
    }
  }
  return masks;
}

// Stitches the first region. It takes only its share of a seam with a later one, which then closes the rest.
void StitchFirst(const BakeContext& bake, std::span<const LitRegion> regions, BakeState& state) {
  const LitRegion& region = regions[0];
  const auto lit = LitMasks(regions.first(1), state.atlas, [](uint32_t) { return true; });
  std::vector<SeamPoint> points = region.seams.Load();
  std::erase_if(points, [&](const SeamPoint& point) {
    return std::ranges::none_of(point.sides, [&](const PagePoint& side) {
      const Grid<uint8_t>& mask = lit[side.page];
      return !mask.cells.empty() && mask[mask.Clamp(TexelAt(side.at))] != 0;
    });
  });
  std::vector<FinishedTexels> pages(lit.size());
  for (const SeamPoint& point : points) {
    for (const PagePoint& side : point.sides) {
      if (pages[side.page].light.cells.empty()) pages[side.page] = state.pages[side.page].texels.Load();
    }
  }
  const auto loaded = [&](uint32_t page) { return !pages[page].light.cells.empty(); };
  StitchPages(bake.job, bake.layers, points, LitMasks(regions, state.atlas, loaded), pages);
  for (const uint32_t page : PagesOf(region)) {
    if (loaded(page)) state.pages[page].Set(pages[page]);
  }
}

void TakeResults(const BakeContext& bake, const Assignment& assignment, LitRegion& region, BakeState& state) {
  if (assignment.renewals.empty()) {
    for (const Paste& paste : region.pastes) {
      state.pages[paste.to.page] = std::move(region.pages[paste.from.page]);
    }
  } else {
    PasteTexels(region, bake.layers, state);
  }
  region.pages.clear();
  for (size_t t = 0; t < region.tile_files.size(); ++t) {
    state.tile_outputs[assignment.tiles[t]].files = std::move(region.tile_files[t]);
  }
  for (const std::string& note : region.notes) {
    if (std::ranges::count(state.notes, note) == 0) state.notes.push_back(note);
  }
}

}  // namespace

void MergeRegions(const BakeContext& bake, std::span<const Assignment> assignments,
                  std::vector<LitRegion> regions, BakeState& state) {
  double texels = 0;
  double samples = 0;
  for (size_t i = 0; i < regions.size(); ++i) {
    TakeResults(bake, assignments[i], regions[i], state);
    texels += regions[i].texels;
    samples += regions[i].samples;
  }
  if (texels > 0) state.samples_per_texel = samples / texels;

  bake.job.BeginStage("stitch", 0.985, regions.size());
  for (size_t i = 0; i < regions.size(); ++i) {
    const LitRegion& region = regions[i];
    if (!region.pastes.empty()) StitchFirst(bake, std::span(regions).subspan(i), state);
    // A large world's pages must not pile up in the temporary folder.
    for (const uint32_t page : regions.size() > 1 ? PagesOf(region) : std::set<uint32_t>()) {
      bake.job.GetCheckpoint().Keep(StoredBlobsOf(state.pages[page]));
    }
  }
}

}  // namespace bakefarm
