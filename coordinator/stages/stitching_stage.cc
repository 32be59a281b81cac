#include "coordinator/stages/stitching_stage.h"

#include <absl/container/flat_hash_map.h>

#include "coordinator/stages/result_checks.h"

namespace bakefarm {
namespace {

// Sides that differ more than this are not one surface in one light: one of them is covered.
constexpr float kMostSeamContrast = 3;
// The edge of a shadow along a seam makes them differ more. Texels that line up can close that with no harm
// to their neighbours, unless one is black and so cannot give way.
constexpr float kMostContrastOfTwins = 10;
constexpr uint32_t kTheLight = kNone;  // In place of a layer.

// Collects the texels that seams touch, so that a task can solve for them without the pages.
class SeamCollector {
 public:
  // The first of `layers` leads the others.
  SeamCollector(std::vector<FinishedTexels>& pages, std::vector<uint32_t> layers)
      : pages_(pages), layers_(std::move(layers)) {}

  Ticket Start(Job& job, const std::vector<SeamPoint>& points, std::span<const Grid<uint8_t>> free) {
    std::vector<SeamEquation> equations;
    for (const SeamPoint& point : points) {
      if (IsOneSurface(point)) equations.push_back(EquationAt(point));
    }
    numbers_ = {};
    SeamSystem system{.equations = std::move(equations)};
    for (const uint32_t layer : layers_) {
      std::vector<Rgb>& texels = layer == layers_[0] ? system.texels : system.followers;
      for (const auto& [page, cell] : places_) texels.push_back(LayerOf(page, layer).cells[cell]);
    }
    for (const auto& [page, cell] : places_) {
      system.free.push_back(free[page].cells.empty() ? 0 : free[page].cells[cell]);
    }
    TaskRequest request;
    request.task.mutable_stitch()->set_system(request.Attach(Encode(system)));
    request.Expect<std::vector<Rgb>>([count = places_.size() * layers_.size()](const auto& texels) {
      return texels.size() == count && AllFinite(texels);
    });
    return job.Submit(std::move(request));
  }

  void Apply(const std::vector<Rgb>& solution) {
    auto next = solution.begin();
    for (const uint32_t layer : layers_) {
      for (const auto& [page, cell] : places_) LayerOf(page, layer).cells[cell] = *next++;
    }
  }

 private:
  using Place = std::pair<uint32_t, uint32_t>;  // A page, and a cell of it.

  Image& LayerOf(uint32_t page, uint32_t layer) const {
    return layer == kTheLight ? pages_[page].light : pages_[page].layers[layer];
  }

  bool ReadsBlack(const PagePoint& side) const {
    constexpr float kLeastTap = 0.02F;
    const BilinearTaps taps(side.at);
    const Image& page = LayerOf(side.page, layers_[0]);
    for (size_t i = 0; i < 4; ++i) {
      if (taps.weights[i] > kLeastTap && IsBlack(page[page.Clamp(taps.texels[i])])) return true;
    }
    return false;
  }

  bool IsOneSurface(const SeamPoint& point) const {
    const auto level = [&](const PagePoint& side) {
      return Brightness(ReadBilinear(LayerOf(side.page, layers_[0]), side.at));
    };
    const float a = level(point.sides[0]);
    const float b = level(point.sides[1]);
    const bool twins = point.length_texels > 1;  // Other points are closer together than a texel.
    const float most = twins && !ReadsBlack(point.sides[0]) && !ReadsBlack(point.sides[1])
                           ? kMostContrastOfTwins
                           : kMostSeamContrast;
    return std::max(a, b) < most * std::min(a, b) && point.length_texels > 0;
  }

  SeamEquation EquationAt(const SeamPoint& point) {
    SeamEquation equation{.weight = point.length_texels};
    for (size_t side = 0; side < 2; ++side) {
      const BilinearTaps taps(point.sides[side].at);
      const Image& page = pages_[point.sides[side].page].light;
      for (size_t i = 0; i < 4; ++i) {
        const Place place(point.sides[side].page, page.IndexOf(page.Clamp(taps.texels[i])));
        const auto [found, added] = numbers_.try_emplace(place, places_.size());
        if (added) places_.push_back(place);
        equation.texels[4 * side + i] = found->second;
        equation.coefficients[4 * side + i] = side == 0 ? taps.weights[i] : -taps.weights[i];
      }
    }
    return equation;
  }

  std::vector<FinishedTexels>& pages_;
  std::vector<uint32_t> layers_;
  absl::flat_hash_map<Place, uint32_t> numbers_;
  std::vector<Place> places_;
};

}  // namespace

std::vector<Ticket> StartSeams(Job& job, const MappedScene& mapped) {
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
  return seams;
}

void StitchPages(Job& job, const LayerPlan& plan, const std::vector<SeamPoint>& points,
                 std::span<const Grid<uint8_t>> free, std::vector<FinishedTexels>& pages) {
  std::vector<std::vector<uint32_t>> in_step = {{kTheLight}};
  for (const auto& [kind, range] : plan.Families()) {
    std::vector<uint32_t>& layers = kind == LayerFamily::Kind::kOfLight ? in_step[0] : in_step.emplace_back();
    for (uint32_t layer = range.first; layer < range.End(); ++layer) layers.push_back(layer);
  }
  std::vector<SeamCollector> collectors;
  std::vector<Ticket> solutions;
  solutions.reserve(in_step.size());
  for (std::vector<uint32_t>& layers : in_step) {
    solutions.push_back(collectors.emplace_back(pages, std::move(layers)).Start(job, points, free));
  }
  for (size_t i = 0; i < collectors.size(); ++i) {
    collectors[i].Apply(job.Await<std::vector<Rgb>>(solutions[i]));
  }
}

}  // namespace bakefarm
