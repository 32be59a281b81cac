#include "coordinator/stages/finishing_stage.h"

#include <absl/container/flat_hash_map.h>

#include "common/atlas/blocks.h"
#include "common/atlas/seams.h"
#include "coordinator/stages/result_checks.h"

namespace bakefarm {
namespace {

constexpr int kLargestWindow = 480;
constexpr int kWindowMargin = 16;
// Sides that differ more than this are not one surface in one light: one of them is covered.
constexpr float kMostSeamContrast = 3;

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

FinishWindow CutWindow(const Atlas& atlas, const BlockIndex& index, const std::vector<LitBlock>& blocks,
                       const Block& place, Denoiser denoiser) {
  const Rect rect = place.rect.Grown(kWindowMargin).Clipped({{}, atlas.pages[place.page].size});
  FinishWindow window{place.rect, Grid<TexelFlags>(rect), Grid<PackedRgb>(rect), Grid<PackedSums>(rect),
                      denoiser};
  index.ForEachIn(place.page, rect, [&](uint32_t block) {
    const auto survey = Decode<Survey>(blocks[block].survey);
    window.flags.Paste(survey.flags);
    window.key_light.Paste(survey.key_light);
    if (const std::optional<Blob>& light = blocks[block].light) {
      window.sums.Paste(Decode<BlockLight>(*light).sums);
    }
  });
  return window;
}

// Collects the texels that seams touch, so that a task can solve for them without the pages.
class SeamCollector {
 public:
  explicit SeamCollector(std::vector<FinishedTexels>& pages) : pages_(pages) {}

  void Add(const SeamPoint& point) {
    const auto level = [&](const PagePoint& side) {
      return Brightness(ReadBilinear(pages_[side.page].light, side.at));
    };
    const float a = level(point.sides[0]);
    const float b = level(point.sides[1]);
    if (std::max(a, b) >= kMostSeamContrast * std::min(a, b) || point.length_texels <= 0) return;
    SeamEquation equation{.weight = point.length_texels};
    for (size_t side = 0; side < 2; ++side) {
      const BilinearTaps taps(point.sides[side].at);
      Image& page = pages_[point.sides[side].page].light;
      for (size_t i = 0; i < 4; ++i) {
        equation.texels[4 * side + i] = NumberOf(page[page.Clamp(taps.texels[i])]);
        equation.coefficients[4 * side + i] = side == 0 ? taps.weights[i] : -taps.weights[i];
      }
    }
    system_.equations.push_back(equation);
  }

  const SeamSystem& System() const { return system_; }
  void Apply(const std::vector<Rgb>& solution) {
    for (const auto& [texel, number] : numbers_) *texel = solution.at(number);
  }

 private:
  uint32_t NumberOf(Rgb& texel) {
    const auto [found, added] = numbers_.try_emplace(&texel, system_.texels.size());
    if (added) system_.texels.push_back(texel);
    return found->second;
  }

  std::vector<FinishedTexels>& pages_;
  absl::flat_hash_map<Rgb*, uint32_t> numbers_;
  SeamSystem system_;
};

}  // namespace

std::vector<FinishedTexels> FinishPages(Job& job, const MappedScene& mapped, LitAtlas lit) {
  const std::vector<Block> windows = WindowsOf(mapped.atlas);
  job.BeginStage("denoise", 0.98, windows.size() + mapped.scene.TileCount());
  std::vector<Ticket> seams;
  for (uint32_t tile = 0; tile < mapped.scene.TileCount(); ++tile) {
    TaskRequest request{.tile = tile};
    mapped.Describe(request, request.task.mutable_seam()).set_tile(tile);
    request.Expect<std::vector<SeamPoint>>([pages = mapped.atlas.pages.size()](const auto& points) {
      return std::ranges::all_of(points, [&](const SeamPoint& point) {
        return std::max(point.sides[0].page, point.sides[1].page) < pages &&
               std::isfinite(Length(point.sides[0].at + point.sides[1].at) + point.length_texels);
      });
    });
    seams.push_back(job.Submit(std::move(request)));
  }
  const BlockIndex index(mapped.atlas.pages);
  std::vector<Ticket> finished;
  for (const Block& window : windows) {
    TaskRequest request{.tile = mapped.atlas.pages[window.page].tile};
    request.task.mutable_finish()->set_window(
        request.Attach(Encode(CutWindow(mapped.atlas, index, lit.blocks, window, lit.denoiser))));
    request.Expect<FinishedTexels>([rect = window.rect](const FinishedTexels& texels) {
      return Covers(texels.light, rect) && Covers(texels.inspection, rect) && AllFinite(texels.light.cells);
    });
    finished.push_back(job.Submit(std::move(request)));
  }
  lit.blocks = {};
  std::vector<FinishedTexels> pages;
  pages.reserve(mapped.atlas.pages.size());
  for (const Page& page : mapped.atlas.pages) pages.push_back({Image(page.size), ByteImage(page.size)});
  for (size_t i = 0; i < windows.size(); ++i) {
    const auto texels = job.Await<FinishedTexels>(finished[i]);
    pages[windows[i].page].light.Paste(texels.light);
    pages[windows[i].page].inspection.Paste(texels.inspection);
  }

  job.BeginStage("stitch", 0.985, 1);
  SeamCollector collector(pages);
  for (Ticket& ticket : seams) {
    for (const SeamPoint& point : job.Await<std::vector<SeamPoint>>(ticket)) collector.Add(point);
  }
  TaskRequest request;
  request.task.mutable_stitch()->set_system(request.Attach(Encode(collector.System())));
  request.Expect<std::vector<Rgb>>([count = collector.System().texels.size()](const auto& texels) {
    return texels.size() == count && AllFinite(texels);
  });
  Ticket solution = job.Submit(std::move(request));
  collector.Apply(job.Await<std::vector<Rgb>>(solution));
  return pages;
}

}  // namespace bakefarm
