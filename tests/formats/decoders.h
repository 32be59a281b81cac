#pragma once

// Readers written from the formats' specifications, which share nothing with the writers.

#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "common/image/image_codec.h"

namespace bakefarm {

template <typename Word>
Word WordAt(std::string_view bytes, size_t offset) {
  Word word{};
  std::memcpy(&word, &bytes.at(offset + sizeof(Word) - 1) + 1 - sizeof(Word), sizeof(Word));
  return word;
}

struct Ktx2File {
  explicit Ktx2File(std::string_view bytes)
      : vulkan_format(WordAt<uint32_t>(bytes, 12)), size(WordAt<Int3>(bytes, 20)) {
    for (size_t level = 0; level < WordAt<uint32_t>(bytes, 40); ++level) {
      levels.emplace_back(
          bytes.substr(WordAt<uint64_t>(bytes, 80 + 24 * level), WordAt<uint64_t>(bytes, 88 + 24 * level)));
    }
  }

  uint32_t vulkan_format;
  Int3 size;
  std::vector<std::string> levels;
};

inline Image UnpackRgb9e5(std::string_view bytes, Int2 size) {
  Image image(size);
  for (size_t i = 0; i < image.cells.size(); ++i) {
    const auto word = WordAt<uint32_t>(bytes, 4 * i);
    const Vector3<uint32_t> mantissas{word & 511U, word >> 9U & 511U, word >> 18U & 511U};
    image.cells[i] = mantissas.As<float>() * std::exp2(static_cast<float>(word >> 27U) - 24);
  }
  return image;
}

// The sum of the differences over the sum of the light.
inline double MeanError(const Image& image, const Image& truth) {
  double difference = 0;
  double light = 0;
  truth.rect.ForEach([&](Int2 p) {
    difference += Brightness(Abs(image[p] - truth[p]));
    light += Brightness(truth[p]);
  });
  return difference / light;
}

}  // namespace bakefarm
