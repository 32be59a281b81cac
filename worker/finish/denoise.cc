#include "worker/finish/denoise.h"

#include <fmt/format.h>
#include <OpenImageDenoise/oidn.hpp>
#include <algorithm>
#include <atomic>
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

std::atomic<bool> on_gpu = false;

oidn::DeviceRef OpenDevice(oidn::DeviceType type) {
  oidn::DeviceRef device = oidn::newDevice(type);
  if (type == oidn::DeviceType::CPU) {
    device.set("numThreads", 1);
    device.set("setAffinity", false);
  }
  device.commit();
  return device;
}

// Calls on one device take turns, so each thread has a processor of its own.
oidn::DeviceRef NetworkDevice() {
  if (on_gpu) {
    static const oidn::DeviceRef gpu = OpenDevice(oidn::DeviceType::CUDA);
    return gpu;
  }
  thread_local const oidn::DeviceRef core = OpenDevice(oidn::DeviceType::CPU);
  return core;
}

void RunNetwork(Image& image) {
  oidn::DeviceRef device = NetworkDevice();
  const size_t bytes = image.cells.size() * sizeof(Rgb);
  oidn::BufferRef buffer = device.newBuffer(bytes);
  buffer.write(0, bytes, image.cells.data());
  oidn::FilterRef filter = device.newFilter("RTLightmap");
  for (const char* role : {"color", "output"}) {
    filter.setImage(role, buffer, oidn::Format::Float3, image.Size().x, image.Size().y);
  }
  filter.set("inputScale", kInputScale);
  filter.commit();
  filter.execute();
  buffer.read(0, bytes, image.cells.data());
  if (const char* message = nullptr; device.getError(message) != oidn::Error::None) {
    throw std::runtime_error(fmt::format("Open Image Denoise: {}", message != nullptr ? message : "failed"));
  }
}

Care CareOf(Denoiser denoiser) { return denoiser == Denoiser::kRoughBands ? Care::kRough : Care::kFine; }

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

void DenoiseOnGpu() { on_gpu = oidn::isCUDADeviceSupported(0); }

Image Denoise(const Grid<TexelFlags>& flags, const BlockSums& sums, Denoiser denoiser) {
  if (denoiser == Denoiser::kBands || denoiser == Denoiser::kRoughBands) {
    return FilterBands(flags, sums, CareOf(denoiser));
  }
  Image light(sums.rect);
  std::ranges::transform(sums.cells, light.cells.begin(), &TexelSums::Mean);
  if (denoiser == Denoiser::kOff) return light;
  FilterByNetwork(flags, light);
  // The two err in different places, so their mean is better than either.
  std::ranges::transform(light.cells, FilterBands(flags, sums).cells, light.cells.begin(),
                         [](Rgb a, Rgb b) { return (a + b) * 0.5F; });
  return light;
}

// The network takes only light, so of the layers it has just the groups.
std::vector<Image> DenoiseLayers(const FinishWindow& window, const BlockSums& sums) {
  const std::span<const Grid<LayerSamples>> sampled = window.sampled_layers;
  size_t by_bands = window.denoiser == Denoiser::kOff ? 0 : sampled.size();
  if (window.denoiser == Denoiser::kNetwork) by_bands = window.plan.Groups().first;
  std::vector<Image> layers =
      FilterBands(window.flags, sums, sampled.first(by_bands), window.plan, CareOf(window.denoiser));
  for (const Grid<LayerSamples>& samples : sampled.subspan(by_bands)) {
    Image& layer = layers.emplace_back(samples.rect);
    std::ranges::transform(samples.cells, layer.cells.begin(),
                           [](LayerSamples texel) { return texel.mean.Value(); });
    if (window.denoiser == Denoiser::kNetwork) FilterByNetwork(window.flags, layer);
  }
  return layers;
}

}  // namespace bakefarm
