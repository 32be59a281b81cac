#include "worker/finish/denoise.h"

#include <fmt/format.h>
#include <OpenImageDenoise/oidn.hpp>
#include <algorithm>
#include <functional>
#include <stdexcept>

#include "common/atlas/linked_blur.h"
#include "worker/finish/band_filter.h"

namespace bakefarm {
namespace {

constexpr int kBaseRadius = 7;
constexpr int kFrameTexels = 4;
constexpr float kInputScale = 0.5F;  // Puts a ratio of 1 at a middling brightness.
constexpr float kNegligibleDetail = 1e-3F;

void RunNetwork(Image& image) {
  // Calls on one device take turns, so each thread has its own.
  thread_local oidn::DeviceRef device = [] {
    oidn::DeviceRef made = oidn::newDevice(oidn::DeviceType::CPU);
    made.set("numThreads", 1);
    made.set("setAffinity", false);
    made.commit();
    return made;
  }();
  oidn::FilterRef filter = device.newFilter("RTLightmap");
  for (const char* role : {"color", "output"}) {
    filter.setImage(role, image.cells.data(), oidn::Format::Float3, image.Size().x, image.Size().y);
  }
  filter.set("inputScale", kInputScale);
  filter.commit();
  filter.execute();
  if (const char* message = nullptr; device.getError(message) != oidn::Error::None) {
    throw std::runtime_error(fmt::format("Open Image Denoise: {}", message != nullptr ? message : "failed"));
  }
}

Rgb Ratio(Rgb a, Rgb b) {
  return {b.x > 0 ? a.x / b.x : 1, b.y > 0 ? a.y / b.y : 1, b.z > 0 ? a.z / b.z : 1};
}

// The network knows nothing of charts or walls, and would blur across both. So it sees only the light
// divided by a wide blur that respects them. That ratio is near 1 on every chart, bright or dark, so
// there is nothing to bleed, and black stays black.
void FilterByNetwork(const Grid<TexelFlags>& flags, Image& light) {
  Image base = light;
  BlurLinked(flags, kBaseRadius, base);
  BlurLinked(flags, kBaseRadius, base);
  Image detail(light.rect);
  std::ranges::transform(light.cells, base.cells, detail.cells.begin(), Ratio);
  if (std::ranges::all_of(detail.cells, [](Rgb ratio) {
        return MaxComponent(Abs(ratio - Rgb::All(1))) < kNegligibleDetail;
      })) {
    return;
  }
  // The network darkens the border of an image, so that is kept away from the texels.
  Image framed(light.rect.Grown(kFrameTexels), Rgb::All(1));
  framed.Paste(detail);
  RunNetwork(framed);
  detail.Paste(framed);
  std::ranges::transform(detail.cells, base.cells, light.cells.begin(), std::multiplies());
}

}  // namespace

Image Denoise(const Grid<TexelFlags>& flags, const BlockSums& sums, Denoiser denoiser) {
  if (denoiser == Denoiser::kBands) return FilterBands(flags, sums);
  Image light(sums.rect);
  std::ranges::transform(sums.cells, light.cells.begin(), &TexelSums::Mean);
  if (denoiser == Denoiser::kNetwork) FilterByNetwork(flags, light);
  return light;
}

// The network takes only light, so of the layers it has just the groups.
std::vector<Image> DenoiseLayers(const FinishWindow& window, const BlockSums& sums) {
  const std::span<const Grid<LayerSamples>> sampled = window.sampled_layers;
  size_t by_bands = window.denoiser == Denoiser::kBands ? sampled.size() : 0;
  if (window.denoiser == Denoiser::kNetwork) by_bands = window.plan.Groups().first;
  std::vector<Image> layers = FilterBands(window.flags, sums, sampled.first(by_bands), window.plan);
  for (const Grid<LayerSamples>& samples : sampled.subspan(by_bands)) {
    Image& layer = layers.emplace_back(samples.rect);
    std::ranges::transform(samples.cells, layer.cells.begin(),
                           [](LayerSamples texel) { return texel.mean.Value(); });
    if (window.denoiser == Denoiser::kNetwork) FilterByNetwork(window.flags, layer);
  }
  return layers;
}

}  // namespace bakefarm
