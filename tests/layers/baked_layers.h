#pragma once

#include <map>
#include <nlohmann/json.hpp>

#include "common/math/sh.h"
#include "common/system/files.h"
#include "tests/support/baked.h"

namespace bakefarm {

// The layers of an output folder, decoded as docs/layers.md says.
class BakedLayers {
 public:
  explicit BakedLayers(const std::filesystem::path& folder) : baked(folder), folder_(folder) {}

  // One point of a lightmapped face.
  class Point {
   public:
    Point(BakedLayers& owner, PagePoint at, Vec3 vertex_normal)
        : owner_(owner), at_(at), normal_(vertex_normal) {}

    Rgb Light() const { return ReadBilinear(owner_.baked.pages[at_.page], at_.at); }
    Rgb Exr(const char* key, size_t index) const { return owner_.Read(Entry()[key][index], at_.at).rgb; }
    Rgba Png(const char* key) const { return owner_.Read(Entry()[key], at_.at); }
    Vec3 Direction(const char* key) const { return Normalize(Png(key).rgb * 2 - Vec3::All(1)); }
    Rgb Group(size_t index) const { return Exr("groups", index) * Intensity(); }
    float Mask(int channel) const {
      return channel < 3 ? Png("shadowmask").rgb[channel] : Png("shadowmask").alpha;
    }

    Rgb Directional(Vec3 normal) const {
      const float ambient = Png("directional").alpha;
      const auto shape = [&](Vec3 n) {
        return ambient + (1 - ambient) * std::max(0.0F, Dot(n, Direction("directional")));
      };
      return Light() * (shape(normal) / shape(normal_));
    }
    ShL1 Bands(int channel) const {
      const auto band = [&](size_t index) { return Exr("sh", index)[channel] * 2 * Intensity(); };
      return {band(0), {band(1), band(2), band(3)}};
    }
    Rgb FromSh(Vec3 normal) const {
      return {Bands(0).LightAt(normal), Bands(1).LightAt(normal), Bands(2).LightAt(normal)};
    }

   private:
    const gltf::Json& Entry() const { return owner_.baked.manifest["pages"][at_.page]; }
    float Intensity() const { return owner_.baked.manifest["intensity"]; }

    BakedLayers& owner_;
    PagePoint at_;
    Vec3 normal_;
  };

  Point At(Vec3 point, Vec3 normal = kUp) {
    return {*this, baked.Locate(point.As<double>(), normal), normal};
  }

  Baked baked;

 private:
  Rgba Read(const std::string& name, Vec2 at) {
    Grid<Rgba>& image = files_[name];
    if (image.cells.empty()) image = Load(name);
    const BilinearTaps taps(at);
    Rgba sum{{}, 0};
    for (int i = 0; i < 4; ++i) sum = sum + image[image.Clamp(taps.texels[i])] * taps.weights[i];
    return sum;
  }

  Grid<Rgba> Load(const std::string& name) const {
    const auto converted = [](const auto& from, auto convert) {
      Grid<Rgba> image(from.rect);
      std::ranges::transform(from.cells, image.cells.begin(), convert);
      return image;
    };
    const std::string bytes = ReadFile(folder_ / name);
    if (name.ends_with(".exr")) {
      return converted(DecodeLinearImage(bytes), [](Rgb texel) { return Rgba{texel}; });
    }
    return converted(DecodeByteImage(bytes), [](Rgba8 texel) {
      return Rgba{Int3{texel[0], texel[1], texel[2]}.As<float>(), static_cast<float>(texel[3])} *
             (1.0F / 255);
    });
  }

  std::filesystem::path folder_;
  std::map<std::string, Grid<Rgba>> files_;
};

}  // namespace bakefarm
