#include "worker/trace/key_layers.h"

namespace bakefarm {

KeyLayers::KeyLayers(const LayerPlan& plan, const Rect& rect)
    : plan_(plan),
      rect_(rect),
      layers_(plan.Count()),
      bouncing_(plan.groups, Image(plan.groups > 0 ? rect : Rect{})) {}

void KeyLayers::SetNormal(Int2 texel, Vec3 normal) {
  if (plan_.Normal()) At(plan_.Normal().first, texel) = normal;
  if (!plan_.Occlusion()) return;
  At(plan_.Occlusion().first, texel) = Rgb::All(1);
  At(plan_.Occlusion().first + 1, texel) = normal * (2.0F / 3);
}

void KeyLayers::AddKeyLamp(const Lamp& lamp, Int2 texel, Rgb light, const LampDetail& detail) {
  if (IsBlack(light)) return;
  if (plan_.groups > 0) bouncing_[lamp.group][texel] += light * lamp.shares.bounced;
  if (lamp.shares.direct == 0) return;
  if (plan_.groups > 0) At(plan_.Groups().first + lamp.group, texel) += light * lamp.shares.direct;
  const Rgb tint = light * (lamp.shares.direct / Brightness(light));
  for (uint32_t i = 0; i < plan_.Directions().count; ++i) At(i, texel) += tint * detail.directions[i];
}

// Until the end, a mask holds the light that arrives and the light that might.
void KeyLayers::AddToMask(const Lamp& lamp, Int2 texel, Rgb light, const LampDetail& detail) {
  if (lamp.mask_channel >= plan_.mask_channels || detail.unshadowed == 0) return;
  At(plan_.Masks().first + lamp.mask_channel, texel) += {Brightness(light), detail.unshadowed, 0};
}

void KeyLayers::MoveInto(Survey& survey) && {
  for (Image& mask : std::span(layers_).subspan(plan_.Masks().first, plan_.mask_channels)) {
    for (Rgb& texel : mask.cells) texel = Rgb::All(texel.y > 0 ? texel.x / texel.y : 0);
  }
  survey.key_layers = std::move(layers_);
  std::ranges::transform(bouncing_, std::back_inserter(survey.bouncing_key_groups), PackedLight);
}

}  // namespace bakefarm
