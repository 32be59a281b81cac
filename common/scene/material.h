#pragma once

#include <cstdint>

#include "common/math/color.h"

namespace bakefarm {

inline constexpr uint32_t kNone = UINT32_MAX;  // In place of an index.

enum class Wrap : uint8_t { kRepeat, kClamp, kMirror };
enum class AlphaMode : uint8_t { kOpaque, kMask, kBlend };

struct TextureUse {
  uint32_t image = kNone;
  Vec2 u_axis{1, 0}, v_axis{0, 1}, offset;  // KHR_texture_transform.
  uint8_t uv_set = 0;                       // Into Mesh::uvs.
  Wrap wrap_u = Wrap::kRepeat;
  Wrap wrap_v = Wrap::kRepeat;
  bool nearest = false;

  HOST_DEVICE bool Present() const { return image != kNone; }
};

struct Material {
  Rgba base_color;
  Rgb emission;  // cd/m².
  float metallic = 1;
  float transmission = 0;
  float translucency = 0;  // The share of its diffuse light that leaves by the far side.
  float metal_bounce = 1;  // The share of its base colour that metal reflects.
  float alpha_cutoff = 0.5F;
  AlphaMode alpha_mode = AlphaMode::kOpaque;
  bool double_sided = false;
  uint16_t unused = 0;
  TextureUse base_color_texture, emission_texture, metallic_texture, transmission_texture;
  Rgb translucent_color{1, 1, 1};
  TextureUse translucency_texture, translucent_color_texture;

  static auto Textures(auto& self) {
    return std::array{&self.base_color_texture,   &self.emission_texture,
                      &self.metallic_texture,     &self.transmission_texture,
                      &self.translucency_texture, &self.translucent_color_texture};
  }

  HOST_DEVICE bool Emits() const { return !IsBlack(emission); }
  // Lets part of the light through, unlike a mask, which at each point lets all or none.
  HOST_DEVICE bool IsVeil() const { return alpha_mode == AlphaMode::kBlend || transmission > 0; }
  HOST_DEVICE bool IsSolid() const { return alpha_mode == AlphaMode::kOpaque && transmission == 0; }
};

}  // namespace bakefarm
