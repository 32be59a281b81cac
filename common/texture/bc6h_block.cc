#include "common/texture/bc6h_block.h"

#include <bit>

namespace bakefarm::bc6h {
namespace {

// The texel of the second region whose index has no top bit. That of the first region is texel 0.
constexpr std::array<size_t, kPartitions.size()> kAnchors = {15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15,
                                                             15, 15, 15, 15, 15, 15, 2,  8,  2,  2,  8,
                                                             8,  15, 2,  8,  2,  2,  8,  8,  2,  2};

class BitWriter {
 public:
  void Put(uint32_t value, unsigned count) {
    const uint64_t bits = value & ((1U << count) - 1);
    words_[filled_ / 64] |= bits << (filled_ % 64);
    if (filled_ < 64 && filled_ + count > 64) words_[1] |= bits >> (64 - filled_);
    filled_ += count;
  }

  void PutEnds(std::string_view layout, const std::array<Int3, 4>& ends) {
    const auto digit = [](char hex) -> unsigned { return hex >= 'a' ? hex - 'a' + 10 : hex - '0'; };
    for (size_t at = 0; at < layout.size(); at += 5) {
      const auto value = static_cast<uint32_t>(
          ends[layout[at + 1] - 'w'][static_cast<int>(std::string_view("rgb").find(layout[at]))]);
      const unsigned first = digit(layout[at + 2]);
      const unsigned last = digit(layout[at + 3]);
      if (first <= last) {
        Put(value >> first, last - first + 1);
      } else {
        for (unsigned bit = first; bit >= last; --bit) Put(value >> bit, 1);
      }
    }
  }

  std::array<char, 16> Bytes() const { return std::bit_cast<std::array<char, 16>>(words_); }

 private:
  std::array<uint64_t, 2> words_{};
  unsigned filled_ = 0;
};

}  // namespace

void Block::AppendTo(std::string& bytes) const {
  const Mode& chosen = kModes[mode];
  const bool parted = chosen.regions == 2;
  const size_t anchor = parted ? kAnchors[partition] : 0;
  const int last_index = LastIndex(chosen.regions);
  std::array<Int3, 4> stored = ends;
  const bool second_reversed = indices[anchor] > last_index / 2;
  if (second_reversed) std::swap(stored[2], stored[3]);
  for (size_t end = 1; chosen.StoresDifferences() && end < stored.size(); ++end) {
    stored[end] = stored[end] - ends[0];
  }

  BitWriter bits;
  bits.Put(chosen.id, chosen.id_bits);
  bits.PutEnds(chosen.layout, stored);
  if (parted) bits.Put(partition, 5);
  const unsigned index_bits = parted ? 3 : 4;
  for (size_t i = 0; i < kTexels; ++i) {
    const bool reversed = second_reversed && (kPartitions[partition] >> i & 1U) != 0;
    bits.Put(reversed ? last_index - indices[i] : indices[i],
             i == 0 || i == anchor ? index_bits - 1 : index_bits);
  }
  bytes.append(bits.Bytes().data(), bits.Bytes().size());
}

}  // namespace bakefarm::bc6h
