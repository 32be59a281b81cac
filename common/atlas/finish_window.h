#pragma once

#include <tuple>

#include "common/atlas/layer_plan.h"
#include "common/atlas/texels.h"
#include "common/image/image_codec.h"

namespace bakefarm {

enum class Denoiser : uint8_t { kOff, kBands, kNetwork, kRoughBands };

// Part of a page, with a margin that gives the filters context.
struct FinishWindow {
  Rect output;
  Grid<TexelFlags> flags;
  Grid<PackedRgb> key_light;
  Grid<PackedSums> sums;
  Denoiser denoiser = Denoiser::kOff;
  LayerPlan plan;
  std::vector<Image> key_layers;  // An empty one is 0.
  std::vector<Grid<LayerSamples>> sampled_layers;

  static auto Fields(auto& self) {
    return std::tie(self.output, self.flags, self.key_light, self.sums, self.denoiser, self.plan,
                    self.key_layers, self.sampled_layers);
  }
};

struct FinishedTexels {
  Image light;
  ByteImage inspection;       // As docs/output.md describes it.
  std::vector<Image> layers;  // As the bake's LayerPlan orders them.

  static FinishedTexels Blank(const Rect& rect, size_t layer_count) {
    FinishedTexels blank{Image(rect), ByteImage(rect)};
    blank.layers.assign(layer_count, blank.light);
    return blank;
  }
  // Some of its texels, with their corner at another place.
  FinishedTexels Moved(const Rect& part, Int2 to) const {
    const auto moved = [&](const auto& grid) {
      auto copy = grid.Cropped(part);
      copy.rect = {to, to + part.Size()};
      return copy;
    };
    FinishedTexels result{moved(light), moved(inspection)};
    std::ranges::transform(layers, std::back_inserter(result.layers), moved);
    return result;
  }
  // Copies the texels that both have.
  void Paste(const FinishedTexels& from) {
    light.Paste(from.light);
    inspection.Paste(from.inspection);
    for (size_t i = 0; i < layers.size(); ++i) layers[i].Paste(from.layers.at(i));
  }

  static auto Fields(auto& self) { return std::tie(self.light, self.inspection, self.layers); }
};

}  // namespace bakefarm
