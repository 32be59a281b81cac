// A block is a line between two colours, with one of 16 points on it for each texel. The format
// interpolates the bits of half floats, so the fit is made in those nearly logarithmic units, called codes.

#include "common/texture/bc6h.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace bakefarm {
namespace {

constexpr int kBlockTexels = kBc6hBlockSide * kBc6hBlockSide;
constexpr float kLargestCode = 65535;
constexpr int kRefinements = 2;
constexpr int kLastIndex = 15;
constexpr std::array<float, kLastIndex + 1> kSixtyFourths = {0,  4,  9,  13, 17, 21, 26, 30,
                                                             34, 38, 43, 47, 51, 55, 60, 64};
// An error counts by its share of the block's brightest light, but never for less than this.
constexpr float kLeastWeight = 0.03F;

// The modes with one line. The second end is stored as a difference, unless it has as many bits as the first.
struct Bc6hMode {
  unsigned id, first_bits, second_bits;
};
constexpr std::array<Bc6hMode, 4> kModesFinestFirst = {{{15, 16, 4}, {11, 12, 8}, {7, 11, 9}, {3, 10, 10}}};

using Line = std::array<Vec3, 2>;
using Indices = std::array<int, kBlockTexels>;

struct BlockTexels {
  std::array<Vec3, kBlockTexels> codes, weights;
  std::array<bool, kBlockTexels> fitted{};
};

float CodeOf(float light) {
  constexpr float kSmallestNormalHalf = 0x1p-14F;
  constexpr uint32_t kExponentBiasGap = (127U - 15U) << 23U;
  const float half_bits = light < kSmallestNormalHalf
                              ? std::max(light, 0.0F) * 0x1p24F
                              : static_cast<float>(std::bit_cast<uint32_t>(light) - kExponentBiasGap) * 0x1p-13F;
  // The decoder multiplies by 31/64 and rounds down.
  return std::min(half_bits * (64.0F / 31) + 1, kLargestCode);
}

BlockTexels ReadBlock(const MipLevel& level, Int2 corner) {
  BlockTexels block;
  std::array<Rgb, kBlockTexels> light;
  for (int i = 0; i < kBlockTexels; ++i) {
    const size_t at = level.light.IndexOf(corner + Int2{i % kBc6hBlockSide, i / kBc6hBlockSide});
    light[i] = level.light.cells[at];
    block.fitted[i] = level.used.cells[at] != 0;
  }
  if (std::ranges::count(block.fitted, true) == 0) block.fitted.fill(true);
  float brightest = 1e-20F;
  for (int i = 0; i < kBlockTexels; ++i) {
    if (block.fitted[i]) brightest = std::max(brightest, MaxComponent(light[i]));
  }
  for (int i = 0; i < kBlockTexels; ++i) {
    block.codes[i] = {CodeOf(light[i].x), CodeOf(light[i].y), CodeOf(light[i].z)};
    block.weights[i] = Min(light[i] / brightest, Vec3::All(1)) + Vec3::All(kLeastWeight);
  }
  return block;
}

// Between the two texels that lie farthest apart, as two sweeps find them.
Line WidestLine(const BlockTexels& block) {
  const auto farthest_from = [&](Vec3 from) {
    Vec3 found = from;
    float most = 0;
    for (int i = 0; i < kBlockTexels; ++i) {
      const float distance = Dot(block.codes[i] - from, block.codes[i] - from);
      if (!block.fitted[i] || distance <= most) continue;
      most = distance;
      found = block.codes[i];
    }
    return found;
  };
  const Vec3 end = farthest_from(block.codes[std::ranges::find(block.fitted, true) - block.fitted.begin()]);
  return {end, farthest_from(end)};
}

Indices NearestIndices(const BlockTexels& block, const Line& line) {
  Indices indices{};
  const Vec3 along = line[1] - line[0];
  for (int i = 0; i < kBlockTexels; ++i) {
    const Vec3 weighted = along * block.weights[i];
    const float t = Dot(block.codes[i] - line[0], weighted) / (Dot(along, weighted) + 1e-6F);
    indices[i] = FloorToInt(std::clamp(t, 0.0F, 1.0F) * kLastIndex + 0.5F);
  }
  return indices;
}

// Weighted least squares for each channel.
Line BestLineFor(const BlockTexels& block, const Indices& indices, Vec3 origin) {
  Vec3 sum_w;
  Vec3 sum_t;
  Vec3 sum_tt;
  Vec3 sum_x;
  Vec3 sum_tx;
  for (int i = 0; i < kBlockTexels; ++i) {
    if (!block.fitted[i]) continue;
    const float t = kSixtyFourths[indices[i]] / 64;
    const Vec3 w = block.weights[i];
    const Vec3 x = w * (block.codes[i] - origin);
    sum_w += w;
    sum_t += w * t;
    sum_tt += w * (t * t);
    sum_x += x;
    sum_tx += x * t;
  }
  const Vec3 mean_t = sum_t / sum_w;
  const Vec3 slope = (sum_tx - sum_x * mean_t) / Max(sum_tt - sum_t * mean_t, Vec3::All(1e-4F));
  const Vec3 start = origin + sum_x / sum_w - slope * mean_t;
  const auto in_range = [](Vec3 code) { return Min(Max(code, {}), Vec3::All(kLargestCode)); };
  return {in_range(start), in_range(start + slope)};
}

struct StoredLine {
  Bc6hMode mode;
  std::array<Int3, 2> ends;
  Line decoded;
};

StoredLine Quantize(const Line& line, const Bc6hMode& mode) {
  const auto step = static_cast<float>(1U << (16 - mode.first_bits));
  const int top = (1 << mode.first_bits) - 1;
  StoredLine stored{.mode = mode};
  for (size_t end = 0; end < 2; ++end) {
    for (int c = 0; c < 3; ++c) {
      const int value = stored.ends[end][c] = static_cast<int>(line[end][c] / step);
      const float middle = (static_cast<float>(value) + 0.5F) * step;
      stored.decoded[end][c] = value == top ? kLargestCode : middle;
      if (value == 0) stored.decoded[end][c] = 0;
    }
  }
  return stored;
}

StoredLine InFinestMode(const Line& line) {
  const float length = MaxComponent(Abs(line[1] - line[0]));
  // The limit is the same both ways, so that the ends can be swapped.
  const auto fits = [&](const Bc6hMode& mode) {
    return length <= static_cast<float>(((1U << (mode.second_bits - 1)) - 1) << (16 - mode.first_bits));
  };
  return Quantize(line, *std::find_if(kModesFinestFirst.begin(), kModesFinestFirst.end() - 1, fits));
}

class BlockBits {
 public:
  void Put(uint32_t value, unsigned count) {
    const uint64_t bits = value & ((1U << count) - 1);
    words_[filled_ / 64] |= bits << (filled_ % 64);
    if (filled_ < 64 && filled_ + count > 64) words_[1] |= bits >> (64 - filled_);
    filled_ += count;
  }
  void AppendTo(std::string& bytes) const {
    const auto block = std::bit_cast<std::array<char, sizeof(words_)>>(words_);
    bytes.append(block.data(), block.size());
  }

 private:
  std::array<uint64_t, 2> words_{};
  unsigned filled_ = 0;
};

void AppendBlock(StoredLine line, Indices indices, std::string& bytes) {
  constexpr unsigned kLowBits = 10;
  // The first index has no top bit.
  if (indices[0] > kLastIndex / 2) {
    std::swap(line.ends[0], line.ends[1]);
    for (int& index : indices) index = kLastIndex - index;
  }
  const auto [id, first_bits, second_bits] = line.mode;
  const Vector3<uint32_t> first = line.ends[0].As<uint32_t>();
  const Int3 second = first_bits == second_bits ? line.ends[1] : line.ends[1] - line.ends[0];
  BlockBits bits;
  bits.Put(id, 5);
  for (int c = 0; c < 3; ++c) bits.Put(first[c], kLowBits);
  for (int c = 0; c < 3; ++c) {
    bits.Put(second[c], second_bits);
    for (unsigned bit = first_bits - 1; bit >= kLowBits; --bit) bits.Put(first[c] >> bit, 1);
  }
  for (int i = 0; i < kBlockTexels; ++i) bits.Put(indices[i], i == 0 ? 3 : 4);
  bits.AppendTo(bytes);
}

}  // namespace

std::string CompressBc6h(const MipLevel& level) {
  std::string bytes;
  bytes.reserve(level.light.cells.size());
  Rect{{}, level.light.Size() / Int2{kBc6hBlockSide, kBc6hBlockSide}}.ForEach([&](Int2 at) {
    const BlockTexels block = ReadBlock(level, at * kBc6hBlockSide);
    Line line = WidestLine(block);
    for (int round = 0; round < kRefinements; ++round) {
      line = BestLineFor(block, NearestIndices(block, line), line[0]);
    }
    const StoredLine stored = InFinestMode(line);
    AppendBlock(stored, NearestIndices(block, stored.decoded), bytes);
  });
  return bytes;
}

}  // namespace bakefarm
