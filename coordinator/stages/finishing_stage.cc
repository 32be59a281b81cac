#include "coordinator/stages/finishing_stage.h"

#include <absl/container/flat_hash_map.h>

#include "common/atlas/blocks.h"
#include "common/atlas/finish_window.h"
#include "common/atlas/seams.h"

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

Denoiser DenoiserFor(const Settings& settings) {
  if (!settings.denoise) return Denoiser::kOff;
  return settings.quality == Quality::kPreview ? Denoiser::kQuick : Denoiser::kFull;
}

FinishWindow CutWindow(const Atlas& atlas, const BlockIndex& index, const std::vector<LitBlock>& blocks,
                       const Block& place, Denoiser denoiser) {
  const Rect rect = place.rect.Grown(kWindowMargin).Clipped({{}, atlas.pages[place.page].size});
  FinishWindow window{place.rect, Grid<TexelFlags>(rect), Grid<PackedRgb>(rect), BlockSums(rect), denoiser};
  index.ForEachIn(place.page, rect, [&](uint32_t block) {
    const auto survey = Decode<Survey>(blocks[block].survey);
    window.flags.Paste(survey.flags);
    window.key_light.Paste(survey.key_light);
    window.sums.Paste(blocks[block].sums);
  });
  return window;
}

// Collects the texels that seams touch, so that a task can solve for them without the pages.
class SeamCollector {
 public:
  explicit SeamCollector(std::vector<Image>& pages) : pages_(pages) {}

  void Add(const SeamPoint& point) {
    const auto level = [&](const PagePoint& side) {
      return Brightness(ReadBilinear(pages_[side.page], side.at));
    };
    const float a = level(point.sides[0]);
    const float b = level(point.sides[1]);
    if (std::max(a, b) >= kMostSeamContrast * std::min(a, b) || point.length_texels <= 0) return;
    SeamEquation equation{.weight = point.length_texels};
    for (size_t side = 0; side < 2; ++side) {
      const BilinearTaps taps(point.sides[side].at);
      Image& page = pages_[point.sides[side].page];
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

  std::vector<Image>& pages_;
  absl::flat_hash_map<Rgb*, uint32_t> numbers_;
  SeamSystem system_;
};

}  // namespace

std::vector<Image> FinishPages(Job& job, const MappedScene& mapped, size_t tile_count,
                               std::vector<LitBlock> blocks, const Settings& settings) {
  const std::vector<Block> windows = WindowsOf(mapped.atlas);
  job.BeginStage("denoise", 0.98, windows.size() + tile_count);
  std::vector<Ticket> seams;
  for (uint32_t tile = 0; tile < tile_count; ++tile) {
    TaskRequest request;
    mapped.Describe(request, request.task.mutable_seam()).set_tile(tile);
    seams.push_back(job.Submit(std::move(request)));
  }
  const BlockIndex index(mapped.atlas.pages);
  std::vector<Ticket> finished;
  for (const Block& window : windows) {
    TaskRequest request;
    request.task.mutable_finish()->set_window(
        request.Attach(Encode(CutWindow(mapped.atlas, index, blocks, window, DenoiserFor(settings)))));
    finished.push_back(job.Submit(std::move(request)));
  }
  blocks = {};
  std::vector<Image> pages;
  pages.reserve(mapped.atlas.pages.size());
  for (const Page& page : mapped.atlas.pages) pages.emplace_back(page.size);
  for (size_t i = 0; i < windows.size(); ++i) pages[windows[i].page].Paste(job.Await<Image>(finished[i]));

  job.BeginStage("stitch", 0.985, 1);
  SeamCollector collector(pages);
  for (Ticket& ticket : seams) {
    for (const SeamPoint& point : job.Await<std::vector<SeamPoint>>(ticket)) collector.Add(point);
  }
  TaskRequest request;
  request.task.mutable_stitch()->set_system(request.Attach(Encode(collector.System())));
  Ticket solution = job.Submit(std::move(request));
  collector.Apply(job.Await<std::vector<Rgb>>(solution));
  return pages;
}

}  // namespace bakefarm
