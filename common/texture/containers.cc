#include "common/texture/containers.h"

#include <bit>
#include <vector>

namespace bakefarm {
namespace {

static_assert(std::endian::native == std::endian::little);

template <typename Word>
void AppendWords(std::string& bytes, std::initializer_list<uint64_t> words) {
  for (const uint64_t word : words) {
    bytes.append(std::bit_cast<std::array<char, sizeof(Word)>>(static_cast<Word>(word)).data(), sizeof(Word));
  }
}

struct KtxFormat {
  uint32_t vulkan_format, type_bytes, color_model, block_side, block_bytes;
};

KtxFormat KtxFormatOf(TexelFormat format) {
  return format == TexelFormat::kBc6h ? KtxFormat{143, 1, 133, 4, 16} : KtxFormat{123, 4, 1, 1, 4};
}

// The Khronos data format descriptor, which says what each bit of a block means.
std::string DescribeBits(TexelFormat format) {
  constexpr uint32_t kFloat = 0x80;
  constexpr uint32_t kExponent = 0x20;
  std::string samples;
  const auto add_sample = [&](uint32_t first_bit, uint32_t bits, uint32_t channel, uint32_t low,
                              uint32_t high) {
    AppendWords<uint32_t>(samples, {first_bit | (bits - 1) << 16U | channel << 24U, 0, low, high});
  };
  if (format == TexelFormat::kBc6h) {
    add_sample(0, 128, kFloat, 0, std::bit_cast<uint32_t>(1.0F));
  } else {
    for (uint32_t channel = 0; channel < 3; ++channel) {
      add_sample(9 * channel, 9, channel, 0, 8448);
      add_sample(27, 5, channel | kExponent, 15, 31);
    }
  }
  constexpr uint32_t kVersion = 2;
  constexpr uint32_t kLinearBt709 = 1U << 8U | 1U << 16U;
  const KtxFormat ktx = KtxFormatOf(format);
  const size_t block_size = 24 + samples.size();
  const uint32_t last = ktx.block_side - 1;
  std::string bytes;
  AppendWords<uint32_t>(bytes, {4 + block_size, 0, kVersion | block_size << 16U,
                                ktx.color_model | kLinearBt709, last | last << 8U, ktx.block_bytes, 0});
  return bytes + samples;
}

}  // namespace

std::string WriteBc6hDds(Int2 size, std::span<const std::string> levels) {
  constexpr uint32_t kHasSizesAndMipCount = 0xA1007;
  constexpr uint32_t kDx10 = 0x30315844;
  constexpr uint32_t kBc6hUnsigned = 95;
  constexpr uint32_t kFlatTexture = 3;
  const uint32_t capabilities = levels.size() > 1 ? 0x401008 : 0x1000;
  const auto [width, height] = size.As<uint32_t>();
  std::string bytes = "DDS ";
  AppendWords<uint32_t>(bytes,
                        {124, kHasSizesAndMipCount, height, width, levels[0].size(), 0, levels.size()});
  bytes.resize(76);
  AppendWords<uint32_t>(bytes, {32, 4, kDx10, 0, 0, 0, 0, 0, capabilities, 0, 0, 0, 0});
  AppendWords<uint32_t>(bytes, {kBc6hUnsigned, kFlatTexture, 0, 1, 0});
  for (const std::string& level : levels) bytes += level;
  return bytes;
}

std::string WriteKtx2(TexelFormat format, Int2 size, int depth, std::span<const std::string> levels) {
  const KtxFormat ktx = KtxFormatOf(format);
  const std::string descriptor = DescribeBits(format);
  const size_t descriptor_offset = 80 + 24 * levels.size();
  const auto [width, height] = size.As<uint32_t>();
  std::string bytes = "\xABKTX 20\xBB\r\n\x1A\n";
  AppendWords<uint32_t>(bytes,
                        {ktx.vulkan_format, ktx.type_bytes, width, height, static_cast<uint32_t>(depth), 0, 1,
                         levels.size(), 0, descriptor_offset, descriptor.size(), 0, 0, 0, 0, 0, 0});

  // The index lists the largest level first, but the smallest is stored first.
  const size_t first_level_offset =
      RoundUp(static_cast<int>(descriptor_offset + descriptor.size()), static_cast<int>(ktx.block_bytes));
  size_t offset = first_level_offset;
  for (const std::string& level : levels) offset += level.size();
  for (const std::string& level : levels) {
    offset -= level.size();
    AppendWords<uint64_t>(bytes, {offset, level.size(), level.size()});
  }
  bytes += descriptor;
  bytes.resize(first_level_offset);
  for (size_t level = levels.size(); level > 0; --level) bytes += levels[level - 1];
  return bytes;
}

}  // namespace bakefarm
