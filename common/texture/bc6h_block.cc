#include "common/texture/bc6h_block.h"

#include <bit>

namespace bakefarm::bc6h {
namespace {

struct Mode {
  size_t regions;
  unsigned id, id_bits;
  // The later ends are stored as differences from the first, unless they have as many bits.
  unsigned first_bits, later_bits;
  // Runs of bits, lowest first: a channel, which of the ends w, x, y and z, and the first and last bit in
  // hex.
  std::string_view layout;
};

// Finest first. Those that differ only in favouring a channel are left out.
constexpr auto kModes = std::to_array<Mode>({
    {1, 15, 5, 16, 4, "rw09 gw09 bw09 rx03 rwfa gx03 gwfa bx03 bwfa"},
    {1, 11, 5, 12, 8, "rw09 gw09 bw09 rx07 rwba gx07 gwba bx07 bwba"},
    {1, 7, 5, 11, 9, "rw09 gw09 bw09 rx08 rwaa gx08 gwaa bx08 bwaa"},
    {1, 3, 5, 10, 10, "rw09 gw09 bw09 rx09 gx09 bx09"},
    {2, 0, 2, 10, 5,
     "gy44 by44 bz44 rw09 gw09 bw09 rx04 gz44 gy03 gx04 bz00 gz03 bx04 bz11 by03 ry04 bz22 rz04 bz33"},
    {2, 14, 5, 9, 5,
     "rw08 by44 gw08 gy44 bw08 bz44 rx04 gz44 gy03 gx04 bz00 gz03 bx04 bz11 by03 ry04 bz22 rz04 bz33"},
    {2, 18, 5, 8, 5,
     "rw07 gz44 by44 gw07 bz22 gy44 bw07 bz34 rx05 gy03 gx04 bz00 gz03 bx04 bz11 by03 ry05 rz05"},
    {2, 1, 2, 7, 6,
     "gy55 gz45 rw06 bz01 by44 gw06 by55 bz22 gy44 bw06 bz33 bz54 rx05 gy03 gx05 gz03 bx05 by03 ry05 rz05"},
    {2, 30, 5, 6, 6,
     "rw05 gz44 bz01 by44 gw05 gy55 by55 bz22 gy44 bw05 gz55 bz33 bz54 rx05 gy03 gx05 gz03 bx05 by03 ry05 "
     "rz05"},
});

// The texel of the second region whose index has no top bit. That of the first region is texel 0.
constexpr std::array<size_t, kPartitions.size()> kAnchors = {15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15,
                                                             15, 15, 15, 15, 15, 15, 2,  8,  2,  2,  8,
                                                             8,  15, 2,  8,  2,  2,  8,  8,  2,  2};

template <size_t N>
constexpr std::array<float, N> InSixtyFourths(std::array<float, N> stops) {
  for (float& stop : stops) stop /= 64;
  return stops;
}
constexpr auto kSixteenStops =
    InSixtyFourths<16>({0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64});
constexpr auto kEightStops = InSixtyFourths<8>({0, 9, 18, 27, 37, 46, 55, 64});

float StepOf(const Mode& mode) { return static_cast<float>(1U << (16 - mode.first_bits)); }
Int3 StoredEnd(Vec3 codes, const Mode& mode) { return (codes / StepOf(mode)).As<int>(); }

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

float CodeOf(float light) {
  constexpr float kSmallestNormalHalf = 0x1p-14F;
  constexpr uint32_t kExponentBiasGap = (127U - 15U) << 23U;
  const float half_bits =
      light < kSmallestNormalHalf
          ? std::max(light, 0.0F) * 0x1p24F
          : static_cast<float>(std::bit_cast<uint32_t>(light) - kExponentBiasGap) * 0x1p-13F;
  // The decoder multiplies by 31/64 and rounds down.
  return std::min(half_bits * (64.0F / 31) + 1, kLargestCode);
}

std::span<const float> Block::Stops() const {
  return RegionCount() == 1 ? std::span<const float>(kSixteenStops) : kEightStops;
}

void Block::Quantize() {
  // Either end of the first line may come first, and the limit on a difference is the same both ways.
  float reach = 0;
  for (size_t end = 0; end < 2 * RegionCount(); ++end) {
    for (const Vec3 first : lines[0]) {
      reach = std::max(reach, MaxComponent(Abs(lines[end / 2][end % 2] - first)));
    }
  }
  const auto holds = [&](const Mode& trial) {
    return trial.regions == RegionCount() &&
           (trial.later_bits == trial.first_bits ||
            reach <= static_cast<float>((1U << (trial.later_bits - 1)) - 1) * StepOf(trial));
  };
  mode = std::ranges::find_if(kModes, holds) - kModes.begin();
  const float step = StepOf(kModes[mode]);
  for (size_t end = 0; end < 2 * RegionCount(); ++end) {
    Vec3& codes = lines[end / 2][end % 2];
    const Vec3 lower = StoredEnd(codes, kModes[mode]).As<float>() * step;
    for (int c = 0; c < 3; ++c) {
      codes[c] = lower[c] + step > kLargestCode ? kLargestCode : lower[c] + step / 2;
      if (lower[c] == 0) codes[c] = 0;
    }
  }
}

void Block::AppendTo(std::string& bytes) const {
  const Mode& chosen = kModes[mode];
  const std::array<size_t, 2> anchors = {0, RegionCount() == 1 ? 0 : kAnchors[partition]};
  const int last_index = static_cast<int>(Stops().size()) - 1;
  std::array<bool, 2> reversed{};
  std::array<Int3, 4> ends;
  for (size_t end = 0; end < 2 * RegionCount(); ++end) {
    const size_t region = end / 2;
    reversed[region] = indices[anchors[region]] > last_index / 2;
    ends[end] = StoredEnd(lines[region][reversed[region] ? 1 - end % 2 : end % 2], chosen);
    if (end > 0 && chosen.later_bits != chosen.first_bits) ends[end] = ends[end] - ends[0];
  }
  BitWriter bits;
  bits.Put(chosen.id, chosen.id_bits);
  bits.PutEnds(chosen.layout, ends);
  if (RegionCount() == 2) bits.Put(partition, 5);
  const unsigned index_bits = RegionCount() == 1 ? 4 : 3;
  for (size_t i = 0; i < kTexels; ++i) {
    const size_t region = RegionOf(i);
    bits.Put(reversed[region] ? last_index - indices[i] : indices[i],
             i == anchors[region] ? index_bits - 1 : index_bits);
  }
  bytes.append(bits.Bytes().data(), bits.Bytes().size());
}

}  // namespace bakefarm::bc6h
