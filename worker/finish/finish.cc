#include "worker/finish/finish.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "common/texture/mips.h"
#include "worker/finish/denoise.h"

namespace bakefarm {
namespace {

using Mask = Grid<uint8_t>;

constexpr uint8_t kGutterRings = 4;
constexpr float kMostContrastAtWalls = 3;
constexpr float kContrastBetweenRooms = 10;

// Images that are mended alike, by what the first of them shows.
struct InStep {
  std::vector<Image*> images;

  const Image& Lead() const { return *images[0]; }
  void Scale(Int2 texel, float factor) const {
    for (Image* image : images) (*image)[texel] = (*image)[texel] * factor;
  }
  void Copy(Int2 from, Int2 to) const {
    for (Image* image : images) (*image)[to] = (*image)[from];
  }
};

// A texel that got no light and met only backs lies under something that no link detects, such as a
// decal. Its darkness must not be blurred into the open surface beside it.
void UnlinkCovered(const BlockSums& all, Grid<TexelFlags>& flags) {
  const auto covered = [&](Int2 p) {
    const TexelSums& sums = all[all.Clamp(p)];
    return sums.back_hits >= sums.count && IsBlack(sums.direct + sums.indirect);
  };
  flags.rect.ForEach([&](Int2 p) {
    if (covered(p) != covered(p + Int2{1, 0})) flags[p].link_right = false;
    if (covered(p) != covered(p + Int2{0, 1})) flags[p].link_down = false;
  });
}

// Inside a solid: no light at all, and mostly back faces in view.
Mask FindBuried(const BlockSums& sums, const Image& light) {
  Mask buried(sums.rect);
  std::ranges::transform(sums.cells, light.cells, buried.cells.begin(), [](const TexelSums& s, Rgb color) {
    return 2 * s.back_hits > s.count && IsBlack(color) ? 1 : 0;
  });
  return buried;
}

// The texels near `start` that links lead to, without going far.
Mask LinkedNearby(const Grid<TexelFlags>& flags, Int2 start) {
  constexpr int kDetour = 3;
  Mask reached(Rect{start, start + Int2{1, 1}}.Grown(kDetour));
  reached[start] = 1;
  for (std::vector<Int2> front = {start}; !front.empty();) {
    const Int2 from = front.back();
    front.pop_back();
    ForEachChartNeighbour(flags, from, [&](Int2 to, bool linked) {
      if (linked && reached.rect.Contains(to) && std::exchange(reached[to], 1) == 0) front.push_back(to);
    });
  }
  return reached;
}

// Where a wall is thinner than a texel or two, reads on one side reach a texel of the other. Light
// seeping under a wall is far more visible than a little shade along it, so the bright side gives way.
// That is only for another room: not for a post that a short detour gets round, nor for the shady side
// of a fence, which has much the same ambient light.
void StopLeaks(const Grid<TexelFlags>& flags, const Mask& buried, const Image& ambient, const InStep& all) {
  const Image& light = all.Lead();
  const Image before = light;  // NOLINT(performance-unnecessary-copy-initialization): Scale() changes it.
  light.rect.ForEach([&](Int2 dark) {
    if (buried[dark] != 0 || flags[dark].hidden) return;
    const float limit = kMostContrastAtWalls * Brightness(before[dark]);
    const auto dim = [&](Int2 bright) {
      const bool other_room =
          Brightness(ambient[bright]) >= kContrastBetweenRooms * Brightness(ambient[dark]);
      if (other_room && Brightness(light[bright]) > limit && LinkedNearby(flags, dark)[bright] == 0) {
        all.Scale(bright, limit / Brightness(light[bright]));
      }
    };
    ForEachChartNeighbour(flags, dark, [&](Int2 side, bool side_linked) {
      if (!side_linked) dim(side);
      ForEachChartNeighbour(flags, side, [&](Int2 corner, bool corner_linked) {
        if (corner.x != dark.x && corner.y != dark.y && !(side_linked && corner_linked)) dim(corner);
      });
    });
  });
}

// Gives each buried texel that borders open surface the light of that surface: the darkest, if there
// are several, as they may be different rooms. The second round reaches texels that touch it by a corner.
void RefillBuried(const Grid<TexelFlags>& flags, Mask buried, const InStep& all) {
  const Image& light = all.Lead();
  for (const int least_sources : {1, 2}) {
    const Mask waiting = buried;
    light.rect.ForEach([&](Int2 p) {
      if (waiting[p] == 0) return;
      int sources = 0;
      Int2 darkest;
      ForEachChartNeighbour(flags, p, [&](Int2 other, bool) {
        if (waiting[other] != 0) return;
        if (sources++ == 0 || Brightness(light[other]) < Brightness(light[darkest])) darkest = other;
      });
      if (sources < least_sources) return;
      all.Copy(darkest, p);
      buried[p] = 0;
    });
  }
}

// Spreads charts into the unused texels round them, for filters wider than bilinear.
void FillGutters(const Grid<TexelFlags>& flags, const InStep& all) {
  constexpr uint8_t kEmpty = UINT8_MAX;
  Mask ring(flags.rect);
  std::ranges::transform(flags.cells, ring.cells.begin(), [](TexelFlags f) { return f.used ? 0 : kEmpty; });
  for (uint8_t round = 1; round <= kGutterRings; ++round) {
    ring.rect.ForEach([&](Int2 p) {
      if (ring[p] != kEmpty) return;
      for (const Int2 step : {Int2{-1, 0}, Int2{1, 0}, Int2{0, -1}, Int2{0, 1}}) {
        if (!ring.rect.Contains(p + step) || ring[p + step] >= round) continue;
        all.Copy(p + step, p);
        ring[p] = round;
        return;
      }
    });
  }
}

// `sampled` is the denoised part of each layer that has one. Adds to `with_light` those that the light leads.
void MendLayers(const FinishWindow& window, const std::vector<Image>& sampled, const Image& ambient,
                const Mask& buried, std::vector<Image>& layers, InStep& with_light) {
  using enum LayerFamily::Kind;
  for (const auto& [kind, range] : window.plan.Families()) {
    InStep own;
    for (Image& layer : std::span(layers).subspan(range.first, range.count)) {
      (kind == kOfLight ? with_light : own).images.push_back(&layer);
    }
    if (kind == kOfLight) continue;
    for (Rgb& texel : layers[range.first].cells) texel = Max(texel, {});
    // What is dark in this bake may yet be open to the sky.
    Mask own_buried = buried;
    for (size_t i = 0; kind != kShape && i < buried.cells.size(); ++i) {
      if (!IsBlack(own.Lead().cells[i])) own_buried.cells[i] = 0;
    }
    if (kind != kShape) {
      StopLeaks(window.flags, own_buried, kind == kMask ? ambient : sampled[range.first], own);
    }
    RefillBuried(window.flags, own_buried, own);
  }
}

// For the viewer. The share of direct light is smoothed, as the light that it divides is denoised.
ByteImage Inspect(const FinishWindow& window, const BlockSums& sums, const Image& ambient,
                  const Mask& buried) {
  constexpr int kShareRadius = 2;
  constexpr uint8_t kRefilled = 255;
  Image direct(sums.rect);
  Image sampled(sums.rect);
  std::ranges::transform(sums.cells, direct.cells.begin(),
                         [](const TexelSums& s) { return s.direct / std::max(s.count, 1.0F); });
  std::ranges::transform(sums.cells, sampled.cells.begin(), &TexelSums::Mean);
  BlurLinked(window.flags, kShareRadius, direct);
  BlurLinked(window.flags, kShareRadius, sampled);
  ByteImage inspection(window.output);
  inspection.rect.ForEach([&](Int2 p) {
    const Rgb key_light = window.key_light[p].Value();
    const Rgb tiny = Rgb::All(1e-30F);
    const Rgb share =
        (key_light + ambient[p] * (direct[p] / Max(sampled[p], tiny))) / Max(key_light + ambient[p], tiny);
    const bool refilled = buried[p] != 0 || (window.flags[p].hidden && window.flags[p].cut);
    // Few levels, so that the noise of this estimate does not make the file large.
    const auto noise = static_cast<uint8_t>(16 * std::lround(15 * std::sqrt(sums[p].Noise(key_light))));
    inspection[p] = {ToByte(share.x), ToByte(share.y), ToByte(share.z), refilled ? kRefilled : noise};
    if (!window.flags[p].used) inspection[p][3] = kUnusedTexel;
  });
  return inspection;
}

}  // namespace

FinishedTexels Finish(FinishWindow window) {
  const BlockSums sums = Unpacked(window.sums);
  UnlinkCovered(sums, window.flags);
  Image light = Denoise(window.flags, sums, window.denoiser);
  const Image ambient = light;
  for (size_t i = 0; i < light.cells.size(); ++i) light.cells[i] += window.key_light.cells[i].Value();
  const Mask buried = FindBuried(sums, light);

  const std::vector<Image> sampled = DenoiseLayers(window, sums);
  std::vector<Image> layers = std::move(window.key_layers);
  InStep everything{{&light}};
  for (size_t i = 0; i < layers.size(); ++i) {
    if (layers[i].cells.empty()) layers[i] = Image(light.rect);
    if (i < sampled.size()) {
      std::ranges::transform(layers[i].cells, sampled[i].cells, layers[i].cells.begin(), std::plus());
    }
    everything.images.push_back(&layers[i]);
  }
  InStep with_light{{&light}};
  MendLayers(window, sampled, ambient, buried, layers, with_light);
  StopLeaks(window.flags, buried, ambient, with_light);
  RefillBuried(window.flags, buried, with_light);
  FillGutters(window.flags, everything);
  for (Image& layer : layers) layer = layer.Cropped(window.output);
  return {light.Cropped(window.output), Inspect(window, sums, ambient, buried), std::move(layers)};
}

}  // namespace bakefarm
