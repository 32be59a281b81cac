#pragma once

// What a point of a surface does to light.

#include "worker/geometry/world.h"

namespace bakefarm {

HOST_DEVICE inline int WrapTexel(int index, int size, Wrap wrap) {
  if (index >= 0 && index < size) return index;
  if (wrap == Wrap::kClamp) return std::clamp(index, 0, size - 1);
  const int period = wrap == Wrap::kMirror ? 2 * size : size;
  const int phase = (index % period + period) % period;
  return phase < size ? phase : period - 1 - phase;
}

// In pixels from an image's corner, before it is wrapped.
HOST_DEVICE inline Vec2 PixelPlace(const TextureUse& use, Vec2 raw, Int2 size) {
  constexpr Vec2 kFarthest{1e9F, 1e9F};  // Stays within an int.
  const Vec2 uv = use.u_axis * raw.x + use.v_axis * raw.y + use.offset;
  return Max(Min(uv * size.As<float>(), kFarthest), kFarthest * -1);
}

// Bilinear, unless the sampler says nearest. `decode` turns a pixel into a linear value.
template <typename Decode>
HOST_DEVICE auto ReadTexture(const World& world, const TextureUse& use, Vec2 raw, Decode decode) {
  const ByteImage& image = world.images[use.image];
  const Int2 size = image.Size();
  const Vec2 at = PixelPlace(use, raw, size);
  const auto pixel = [&](int x, int y) { return decode(image.cells[static_cast<size_t>(y) * size.x + x]); };
  const auto column = [&](int x) { return WrapTexel(x, size.x, use.wrap_u); };
  const auto row = [&](int y) { return WrapTexel(y, size.y, use.wrap_v); };
  if (use.nearest) return pixel(column(FloorToInt(at.x)), row(FloorToInt(at.y)));

  const Int2 low = TexelAt(at - Vec2{0.5F, 0.5F});
  const Vec2 t = at - CenterOf(low);
  const int left = column(low.x);
  const int right = column(low.x + 1);
  const int top = row(low.y);
  const int bottom = row(low.y + 1);
  return Lerp(Lerp(pixel(left, top), pixel(right, top), t.x),
              Lerp(pixel(left, bottom), pixel(right, bottom), t.x), t.y);
}

HOST_DEVICE inline Vec2 TextureUv(const World& world, const TextureUse& use, const Site& site) {
  const bool second = use.uv_set == 1 && !world.second_uvs.empty();
  return Interpolate(second ? world.second_uvs[site.triangle] : world.looks[site.triangle].uv, site.weights);
}

HOST_DEVICE inline Rgb ImageColor(const World& world, const TextureUse& use, Vec2 uv) {
  return ReadTexture(world, use, uv, [&linear = world.srgb_bytes](Rgba8 p) {
    return Rgb{linear[p[0]], linear[p[1]], linear[p[2]]};
  });
}

HOST_DEVICE inline Rgb TextureColor(const World& world, const TextureUse& use, const Site& site) {
  return use.Present() ? ImageColor(world, use, TextureUv(world, use, site)) : Rgb{1, 1, 1};
}

HOST_DEVICE inline float TextureChannel(const World& world, const TextureUse& use, const Site& site,
                                        int channel) {
  if (!use.Present()) return 1;
  return ReadTexture(world, use, TextureUv(world, use, site),
                     [channel](Rgba8 p) { return static_cast<float>(p[channel]); }) *
         (1.0F / 255);
}

HOST_DEVICE inline Rgba VertexColor(const World& world, const Site& site) {
  return world.colors.empty() ? Rgba{} : Interpolate(world.colors[site.triangle], site.weights);
}

// The share of the point that is there at all.
HOST_DEVICE inline float Coverage(const World& world, const Material& material, const Site& site) {
  if (material.alpha_mode == AlphaMode::kOpaque) return 1;
  const float alpha = material.base_color.alpha * VertexColor(world, site).alpha *
                      TextureChannel(world, material.base_color_texture, site, 3);
  if (material.alpha_mode == AlphaMode::kBlend) return alpha;
  return alpha >= material.alpha_cutoff ? 1 : 0;
}

// From the front.
HOST_DEVICE inline Rgb Emission(const World& world, const Material& material, const Site& site) {
  return material.emission * TextureColor(world, material.emission_texture, site) *
         Coverage(world, material, site);
}

struct Scattering {
  Rgb reflected;  // Diffusely, from the front.
  Rgb passed;     // Straight through, from either side.
  Rgb diffused;   // Diffusely through, from either side.
};

// For a point that a ray has hit, so one that no mask cuts out.
HOST_DEVICE inline Scattering Scatter(const World& world, const Material& material, const Site& site) {
  const Rgb color = material.base_color.rgb * VertexColor(world, site).rgb *
                    TextureColor(world, material.base_color_texture, site);
  if (!material.IsVeil() && material.metal_bounce == 1 && material.translucency == 0) return {color};

  const float metallic = material.metallic * TextureChannel(world, material.metallic_texture, site, 2);
  const float clear =
      (1 - metallic) * material.transmission * TextureChannel(world, material.transmission_texture, site, 0);
  const float coverage = Coverage(world, material, site);
  const float translucent = (1 - metallic - clear) * material.translucency *
                            TextureChannel(world, material.translucency_texture, site, 3);
  return {color * (coverage * (1 - clear - translucent - metallic * (1 - material.metal_bounce))),
          color * (coverage * clear) + Rgb::All(1 - coverage),
          material.translucent_color * TextureColor(world, material.translucent_color_texture, site) *
              (coverage * translucent)};
}

}  // namespace bakefarm
