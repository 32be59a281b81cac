#include "worker/finish/layer_files.h"

#include "common/image/image_codec.h"
#include "common/math/sh.h"

namespace bakefarm {
namespace {

// One texel of the light, its directions and its normal.
class DirectedTexel {
 public:
  DirectedTexel(const std::vector<Image>& images, size_t cell)
      : light(images[0].cells[cell]),
        normal(Normalize(images[5].cells[cell])),
        total_(images[1].cells[cell]),
        aside_{images[2].cells[cell], images[3].cells[cell], images[4].cells[cell]} {}

  // Of the one number that `pick` takes from a colour, as a share of the light so that no square overflows.
  // The layers were denoised apart, so they are held to what light from above the surface can give.
  template <typename Pick>
  ShL1 Shape(Pick pick) const {
    constexpr float kMostSlope = 100;
    const float level = pick(light);
    if (!(level > 1e-30F)) return {0.5F, normal / 4};
    Vec3 aside = Vec3{pick(aside_[0]), pick(aside_[1]), pick(aside_[2])} / level;
    aside = Min(Max(aside, Vec3::All(-kMostSlope)), Vec3::All(kMostSlope));
    const Vec3 flow = aside + normal * (1 - Dot(aside, normal));
    return {std::max(std::min(pick(total_) / level, kMostSlope), Length(flow)) / 4, flow / 4};
  }

  Rgb light;
  Vec3 normal;

 private:
  Rgb total_;
  std::array<Rgb, 3> aside_;
};

Rgba8 DirectionAndByte(Vec3 direction, uint8_t byte) {
  const Vec3 unit = direction * 0.5F + Vec3::All(0.5F);
  return {ToByte(unit.x), ToByte(unit.y), ToByte(unit.z), byte};
}

template <typename Texel>
std::vector<std::string> PngOf(Int2 size, Texel texel) {
  ByteImage image(size);
  for (size_t cell = 0; cell < image.cells.size(); ++cell) image.cells[cell] = texel(cell);
  return {EncodePng(image)};
}

Rgba8 DirectionalTexel(const DirectedTexel& texel) {
  const Ahd fit = FitAhd(texel.Shape(Brightness), texel.normal);
  const float total = fit.ambient.x + fit.highlight.x;
  return DirectionAndByte(fit.direction, std::max<uint8_t>(1, ToByte(total > 0 ? fit.ambient.x / total : 1)));
}

std::vector<std::string> ShFiles(const LayerSource& source, const std::vector<Image>& images) {
  std::vector<Image> bands(source.FileCount(), Image(source.size));
  for (size_t cell = 0; cell < bands[0].cells.size(); ++cell) {
    const DirectedTexel texel(images, cell);
    for (int channel = 0; channel < 3; ++channel) {
      if (texel.light[channel] <= 0) continue;
      const ShL1 shape = texel.Shape([channel](Rgb color) { return color[channel]; });
      const float scale = texel.light[channel] / std::max(shape.LightAt(texel.normal), 1e-6F);
      bands[0].cells[cell][channel] = shape.mean * scale;
      for (int axis = 0; axis < 3; ++axis) bands[1 + axis].cells[cell][channel] = shape.moment[axis] * scale;
    }
  }
  std::vector<std::string> files;
  files.reserve(bands.size());
  // The mean is up to twice the light, where that grazes the surface.
  for (Image& band : bands) files.push_back(EncodeHalfExr(std::move(band), 2 * source.intensity));
  return files;
}

}  // namespace

std::vector<std::string> EncodeLayerFiles(const LayerSource& source, std::vector<Image> images) {
  using enum LayerSource::Output;
  switch (source.output) {
    case kDirectional:
      return PngOf(source.size, [&](size_t cell) { return DirectionalTexel({images, cell}); });
    case kSh:
      return ShFiles(source, images);
    case kShadowmask:
      return PngOf(source.size, [&](size_t cell) {
        Rgba8 texel{};
        for (size_t i = 0; i < images.size(); ++i) texel.at(i) = ToByte(images[i].cells[cell].x);
        return texel;
      });
    case kOcclusion:
      return PngOf(source.size, [&](size_t cell) {
        return DirectionAndByte(Normalize(images[1].cells[cell]), ToByte(images[0].cells[cell].x));
      });
    case kPlain:
      break;
  }
  return {EncodeHalfExr(std::move(images.at(0)), source.intensity)};
}

}  // namespace bakefarm
