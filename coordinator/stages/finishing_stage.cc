#include "coordinator/stages/finishing_stage.h"

#include "common/atlas/blocks.h"
#include "coordinator/layers/layer_checks.h"
#include "coordinator/stages/result_checks.h"

namespace bakefarm {
namespace {

constexpr int kLargestWindow = 480;
constexpr int kWindowMargin = 16;

// Equal windows, so that none is a sliver that is mostly margin.
std::vector<Block> WindowsOf(const Atlas& atlas) {
  std::vector<Block> windows;
  for (uint32_t page = 0; page < atlas.pages.size(); ++page) {
    const Int2 size = atlas.pages[page].size;
    const Int2 counts{CeilDiv(size.x, kLargestWindow), CeilDiv(size.y, kLargestWindow)};
    Rect{{}, counts}.ForEach(
        [&](Int2 at) { windows.push_back({page, {at * size / counts, (at + Int2{1, 1}) * size / counts}}); });
  }
  return windows;
}

// A layer stays empty until some block has it.
template <typename T>
void PasteLayers(const std::vector<Grid<T>>& from, const Rect& rect, std::vector<Grid<T>>& into) {
  for (size_t i = 0; i < into.size(); ++i) {
    if (from[i].cells.empty()) continue;
    if (into[i].cells.empty()) into[i] = Grid<T>(rect);
    into[i].Paste(from[i]);
  }
}

FinishWindow CutWindow(const Atlas& atlas, const BlockIndex& index, const LitAtlas& lit, const Block& place) {
  const Rect rect = place.rect.Grown(kWindowMargin).Clipped({{}, atlas.pages[place.page].size});
  FinishWindow window{place.rect,
                      Grid<TexelFlags>(rect),
                      Grid<PackedRgb>(rect),
                      Grid<PackedSums>(rect),
                      lit.denoiser,
                      lit.plan,
                      std::vector<Image>(lit.plan.Count()),
                      std::vector<Grid<LayerSamples>>(lit.plan.SampledCount())};
  index.ForEachIn(place.page, rect, [&](uint32_t block) {
    const auto survey = Decode<Survey>(lit.blocks[block].survey);
    window.flags.Paste(survey.flags);
    window.key_light.Paste(survey.key_light);
    PasteLayers(lit.key_layers[block], rect, window.key_layers);
    if (const std::optional<Blob>& encoded = lit.blocks[block].light) {
      const auto light = Decode<BlockLight>(*encoded);
      window.sums.Paste(light.sums);
      PasteLayers(light.layers, rect, window.sampled_layers);
    }
  });
  return window;
}

}  // namespace

std::vector<FinishedTexels> DenoisePages(Job& job, const MappedScene& mapped, LitAtlas lit,
                                         const std::vector<bool>& wanted) {
  const BlockIndex index(mapped.atlas.pages);
  std::vector<Block> windows = WindowsOf(mapped.atlas);
  std::erase_if(windows, [&](const Block& window) {
    bool any = false;
    index.ForEachIn(window.page, window.rect, [&](uint32_t block) { any = any || wanted[block]; });
    return !any;
  });
  job.BeginStage("denoise", 0.98, windows.size());
  std::vector<Ticket> finished;
  for (const Block& window : windows) {
    TaskRequest request{.tile = mapped.atlas.pages[window.page].tile};
    request.task.mutable_finish()->set_window(
        request.Attach(Encode(CutWindow(mapped.atlas, index, lit, window))));
    request.Expect<FinishedTexels>([plan = lit.plan, rect = window.rect](const FinishedTexels& texels) {
      return Covers(texels.light, rect) && Covers(texels.inspection, rect) && AllFinite(texels.light.cells) &&
             HasLayers(texels, plan, rect);
    });
    finished.push_back(job.Submit(std::move(request)));
  }
  lit.blocks = {};
  lit.key_layers = {};
  std::vector<FinishedTexels> pages;
  pages.reserve(mapped.atlas.pages.size());
  for (const Page& page : mapped.atlas.pages) {
    pages.push_back(FinishedTexels::Blank({{}, page.size}, lit.plan.Count()));
  }
  for (size_t i = 0; i < windows.size(); ++i) {
    pages[windows[i].page].Paste(job.Await<FinishedTexels>(finished[i]));
  }
  return pages;
}

}  // namespace bakefarm
