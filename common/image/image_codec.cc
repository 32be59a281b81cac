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

// An interlaced PNG is decoded whole, so its header must not claim more than its bytes can hold.
bool IsPngCutShort(std::string_view bytes, uint64_t pixels) {
  constexpr uint64_t kBestDeflateRatio = 1032;
  constexpr std::array<uint64_t, 8> kChannelsOfColorType = {1, 1, 3, 1, 2, 1, 4, 1};
  const uint64_t bits =
      static_cast<uint8_t>(bytes[24]) * kChannelsOfColorType[static_cast<uint8_t>(bytes[25]) % 8];
  return pixels * bits / 8 > bytes.size() * kBestDeflateRatio ||
         bytes.rfind("IEND") == std::string_view::npos;
}

// Only from memory, and only in known formats: some of OpenImageIO's readers open files that an image names.
std::unique_ptr<OIIO::ImageInput> Open(std::string_view bytes, OIIO::Filesystem::IOMemReader& memory) {
  const std::string name(ImageFormat(bytes));
  if (name == "ktx2") throw InputError("cannot be decoded: it is KTX2. Export it as PNG, JPEG or WebP");
  if (name.empty()) {
    throw InputError("cannot be decoded: it is not PNG, JPEG, WebP, EXR, HDR, TIFF, TGA, BMP, DDS or PSD");
  }
  OIIO::ImageSpec config;
  config.attribute("oiio:UnassociatedAlpha", 1);
  auto input = OIIO::ImageInput::create(name);
  if (!input) throw InputError("cannot be decoded: {}", OIIO::geterror());
  input->set_ioproxy(&memory);
  OIIO::ImageSpec spec;
  if (!input->open(name, spec, config)) throw InputError("cannot be decoded: {}", input->geterror());
  if (std::max(spec.width, spec.height) > kMaxImageSide) {
    throw InputError("is {} by {} pixels, and the limit is {} a side", spec.width, spec.height,
                     kMaxImageSide);
  }
  if (std::min({spec.width, spec.height, spec.nchannels}) < 1 || spec.depth != 1 || spec.deep) {
    throw InputError("cannot be decoded: it is empty, or not a flat picture");
  }
  if (name == "png" && IsPngCutShort(bytes, spec.image_pixels())) {
    throw InputError("cannot be decoded: it is cut short");
  }
  return input;
}

// Reads grey, grey and alpha, RGB or RGBA pixels as RGBA.
template <typename T>
Grid<std::array<T, 4>> ReadRgba(OIIO::ImageInput& input, T opaque) {
  const OIIO::ImageSpec& spec = input.spec();
  const int channels = std::min(spec.nchannels, 4);
  // In bands, so that a header which claims more than the file holds costs little. Reserving touches nothing.
  const int band = spec.tile_height > 0 ? spec.tile_height : 256;
  Grid<std::array<T, 4>> image;
  image.rect = {{}, {spec.width, spec.height}};
  image.cells.reserve(spec.image_pixels());
  for (int row = 0; row < spec.height; row += band) {
    const size_t start = image.cells.size();
    const int rows = std::min(band, spec.height - row);
    image.cells.resize(start + static_cast<size_t>(rows) * spec.width, {0, 0, 0, opaque});
    constexpr auto kType = OIIO::BaseTypeFromC<T>::value;
    const int y = spec.y + row;
    const bool read = spec.tile_height > 0 ? input.read_tiles(0, 0, spec.x, spec.x + spec.width, y, y + rows,
                                                              spec.z, spec.z + 1, 0, channels, kType,
                                                              &image.cells[start], 4 * sizeof(T))
                                           : input.read_scanlines(0, 0, y, y + rows, spec.z, 0, channels,
                                                                  kType, &image.cells[start], 4 * sizeof(T));
    if (!read || input.has_error()) throw InputError("cannot be decoded: {}", input.geterror());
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

std::string_view ImageFormat(std::string_view bytes) {
  using namespace std::string_view_literals;
  constexpr std::array<std::pair<std::string_view, std::string_view>, 11> kSignatures = {
      {{"\x89PNG", "png"},
       {"\xff\xd8", "jpeg"},
       {"RIFF", "webp"},
       {"\xabKTX", "ktx2"},
       {"v/1\x01", "openexr"},
       {"#?", "hdr"},
       {"II*\0"sv, "tiff"},
       {"MM\0*"sv, "tiff"},
       {"BM", "bmp"},
       {"DDS ", "dds"},
       {"8BPS", "psd"}}};
  for (const auto& [signature, format] : kSignatures) {
    if (bytes.starts_with(signature)) return format;
  }
  // TGA has no signature, only a header with few valid values: a palette flag, and a plain or packed type.
  constexpr size_t kTgaHeader = 18;
  const bool tga = bytes.size() > kTgaHeader && (bytes[1] == 0 || bytes[1] == 1) &&
                   "\1\2\3\11\12\13"sv.find(bytes[2]) != std::string_view::npos;
  return tga ? "targa" : "";
}

ByteImage DecodeByteImage(std::string_view bytes) {
  OIIO::Filesystem::IOMemReader memory(bytes.data(), bytes.size());
  return ReadRgba<uint8_t>(*Open(bytes, memory), 255);
}

Image DecodeLinearImage(std::string_view bytes) {
  OIIO::Filesystem::IOMemReader memory(bytes.data(), bytes.size());
  const auto input = Open(bytes, memory);
  const bool linear = input->spec().format.is_floating_point();
  const auto pixels = ReadRgba<float>(*input, 1);
  Image image(pixels.rect);
  std::ranges::transform(pixels.cells, image.cells.begin(), [&](const std::array<float, 4>& p) {
    return linear ? Rgb{p[0], p[1], p[2]} : Rgb{SrgbToLinear(p[0]), SrgbToLinear(p[1]), SrgbToLinear(p[2])};
  });
  return image;
}

std::string EncodeHalfExr(Image image, float intensity) {
  constexpr float kLargestHalf = 65504;
  for (Rgb& texel : image.cells) {
    texel = Max(Min(texel / intensity, Rgb::All(kLargestHalf)), Rgb::All(-kLargestHalf));
  }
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
  constexpr int kFilterUp = 0x20;  // libpng would try every filter on each row.
  spec.attribute("png:filter", kFilterUp);
  return Write("image.png", spec, OIIO::TypeDesc::UINT8, image.cells.data());
}

}  // namespace bakefarm
