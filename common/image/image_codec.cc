#include "common/image/image_codec.h"

#include <OpenImageIO/filesystem.h>
#include <OpenImageIO/imageio.h>

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "common/errors.h"

namespace bakefarm {
namespace {

constexpr int kMaxImageSide = 16384;

// `name` is a file's, or with `memory`, a format's.
std::unique_ptr<OIIO::ImageInput> Open(const std::string& name, OIIO::Filesystem::IOProxy* memory) {
  OIIO::ImageSpec config;
  config.attribute("oiio:UnassociatedAlpha", 1);
  auto input = OIIO::ImageInput::create(name);
  if (!input) throw InputError("cannot be decoded: {}", OIIO::geterror());
  if (memory != nullptr) input->set_ioproxy(memory);
  OIIO::ImageSpec spec;
  if (!input->open(name, spec, config)) throw InputError("cannot be decoded: {}", input->geterror());
  if (std::max(spec.width, spec.height) > kMaxImageSide) {
    throw InputError("is {} by {} pixels, and the limit is {} a side", spec.width, spec.height,
                     kMaxImageSide);
  }
  return input;
}

// Reads grey, grey and alpha, RGB or RGBA pixels as RGBA.
template <typename T>
Grid<std::array<T, 4>> ReadRgba(OIIO::ImageInput& input, T opaque) {
  const OIIO::ImageSpec& spec = input.spec();
  const int channels = std::min(spec.nchannels, 4);
  Grid<std::array<T, 4>> image(Int2{spec.width, spec.height}, {0, 0, 0, opaque});
  if (!input.read_image(0, 0, 0, channels, OIIO::BaseTypeFromC<T>::value, image.cells.data(),
                        4 * sizeof(T))) {
    throw InputError("cannot be decoded: {}", input.geterror());
  }
  if (channels < 3) {
    for (auto& pixel : image.cells) pixel = {pixel[0], pixel[0], pixel[0], channels == 2 ? pixel[1] : opaque};
  }
  return image;
}

std::string Write(const std::string& name, const OIIO::ImageSpec& spec, OIIO::TypeDesc type,
                  const void* pixels) {
  std::vector<unsigned char> bytes;
  OIIO::Filesystem::IOVecOutput memory(bytes);
  const auto output = OIIO::ImageOutput::create(name, &memory);
  if (!output) throw std::runtime_error(OIIO::geterror());
  if (!output->open(name, spec) || !output->write_image(type, pixels) || !output->close()) {
    throw std::runtime_error(output->geterror());
  }
  return {bytes.begin(), bytes.end()};
}

}  // namespace

ByteImage DecodeByteImage(std::string_view bytes, std::string_view format) {
  OIIO::Filesystem::IOMemReader memory(bytes.data(), bytes.size());
  return ReadRgba<uint8_t>(*Open(std::string(format), &memory), 255);
}

Image ReadLinearImage(const std::filesystem::path& path) {
  const auto input = Open(path.string(), nullptr);
  const bool linear = input->spec().format.is_floating_point();
  const auto pixels = ReadRgba<float>(*input, 1);
  Image image(pixels.rect);
  std::ranges::transform(pixels.cells, image.cells.begin(), [&](const std::array<float, 4>& p) {
    return linear ? Rgb{p[0], p[1], p[2]} : Rgb{SrgbToLinear(p[0]), SrgbToLinear(p[1]), SrgbToLinear(p[2])};
  });
  return image;
}

std::string EncodeHalfExr(const Image& image) {
  OIIO::ImageSpec spec(image.Size().x, image.Size().y, 3, OIIO::TypeDesc::HALF);
  spec.attribute("compression", "zip:1");
  // Left unset, this becomes the time of writing, and equal bakes must be equal files.
  spec.attribute("DateTime", "");
  return Write("page.exr", spec, OIIO::TypeDesc::FLOAT, image.cells.data());
}

std::string EncodePng(const ByteImage& image) {
  OIIO::ImageSpec spec(image.Size().x, image.Size().y, 4, OIIO::TypeDesc::UINT8);
  spec.attribute("oiio:UnassociatedAlpha", 1);
  spec.attribute("png:compressionLevel", 2);
  return Write("image.png", spec, OIIO::TypeDesc::UINT8, image.cells.data());
}

}  // namespace bakefarm
