#pragma once

// The part of a block's layers that needs no random sampling.

#include <vector>

#include "common/atlas/layer_plan.h"
#include "common/atlas/texels.h"
#include "common/scene/lamp.h"

namespace bakefarm {

// What one lamp gives one texel, beside its light. All are of its brightness.
struct LampDetail {
  float unshadowed = 0;
  std::array<float, 4> directions{};  // As LayerPlan::Directions().
};

class KeyLayers {
 public:
  KeyLayers(const LayerPlan& plan, const Rect& rect);

  void SetNormal(Int2 texel, Vec3 normal);
  // `light` is before the lamp's shares.
  void AddKeyLamp(const Lamp& lamp, Int2 texel, Rgb light, const LampDetail& detail);
  void AddToMask(const Lamp& lamp, Int2 texel, Rgb light, const LampDetail& detail);

  void MoveInto(Survey& survey) &&;

 private:
  LayerPlan plan_;
  Rect rect_;
  std::vector<Image> layers_;
  std::vector<Image> bouncing_;  // For each group.

  // A layer that nothing adds to stays empty.
  Rgb& At(uint32_t layer, Int2 texel) {
    if (layers_[layer].cells.empty()) layers_[layer] = Image(rect_);
    return layers_[layer][texel];
  }
};

inline Grid<PackedRgb> PackedLight(const Image& light) {
  Grid<PackedRgb> packed(light.rect);
  std::ranges::transform(light.cells, packed.cells.begin(), [](Rgb texel) { return PackedRgb(texel); });
  return packed;
}

}  // namespace bakefarm
