#include "common/texture/bc6h.h"

#include <algorithm>
#include <bit>

#include "common/texture/bc6h_block.h"

namespace bakefarm {
namespace bc6h {
namespace {

constexpr int kPartitionsTried = 2;
// Two regions are tried if one leaves a mean error above this, in codes. 30 are about 1%.
constexpr float kGoodError = 15;

using Codes = std::array<Vec3, kTexels>;

// Sums that give the spread of some texels about their mean.
struct Moments {
  float count = 0;
  Vec3 sum, squares, products;  // The products are xy, yz and zx.

  Moments operator+(const Moments& o) const {
    return {count + o.count, sum + o.sum, squares + o.squares, products + o.products};
  }
  Moments operator-(const Moments& o) const {
    return {count - o.count, sum - o.sum, squares - o.squares, products - o.products};
  }

  // About what a line with eight stops leaves of the spread.
  float Residue() const {
    const Vec3 mean = sum / count;
    const Vec3 d = squares - sum * mean;
    const Vec3 p = products - sum * Vec3{mean.y, mean.z, mean.x};
    const float total = d.x + d.y + d.z;
    // The sum of the eigenvalues' pairwise products, over their sum, is near that of the two small ones.
    const float across = (d.x * d.y + d.y * d.z + d.z * d.x - Dot(p, p)) / (std::abs(total) + 1e-6F);
    return across + total / 100;
  }
};

// The most promising come first.
auto RankPartitions(const Codes& codes) {
  std::array<Moments, kTexels> each;
  Moments all;
  for (size_t i = 0; i < kTexels; ++i) {
    const Vec3 x = codes[i] - codes[0];
    each[i] = {1, x, x * x, x * Vec3{x.y, x.z, x.x}};
    all = all + each[i];
  }
  std::array<std::pair<float, size_t>, kPartitions.size()> ranked;
  for (size_t partition = 0; partition < kPartitions.size(); ++partition) {
    Moments second;
    for (unsigned left = kPartitions[partition]; left != 0; left &= left - 1) {
      second = second + each[std::countr_zero(left)];
    }
    ranked[partition] = {second.Residue() + (all - second).Residue(), partition};
  }
  std::ranges::partial_sort(ranked, ranked.begin() + kPartitionsTried);
  return ranked;
}

// Between the two texels of a region that lie farthest apart, as two sweeps find them.
Line WidestLine(const Codes& codes, const Block& block, size_t region) {
  const auto farthest_from = [&](Vec3 from) {
    std::pair best(-1.0F, size_t{0});
    for (size_t i = 0; i < kTexels; ++i) {
      const Vec3 gap = codes[i] - from;
      if (block.RegionOf(i) == region) best = std::max(best, {Dot(gap, gap), i});
    }
    return codes[best.second];
  };
  const Vec3 end = farthest_from(codes[0]);
  return {end, farthest_from(end)};
}

void ChooseIndices(const Codes& codes, Block& block) {
  const auto last = static_cast<float>(block.Stops().size() - 1);
  for (size_t i = 0; i < kTexels; ++i) {
    const auto& [start, end] = block.lines[block.RegionOf(i)];
    const Vec3 along = end - start;
    const float t = Dot(codes[i] - start, along) / (Dot(along, along) + 1e-9F);
    block.indices[i] = (static_cast<int>(std::clamp(t, 0.0F, 1.0F) * 2 * last) + 1) / 2;
  }
}

// Least squares, for each region and channel.
void FitLinesToIndices(const Codes& codes, Block& block) {
  struct Sums {
    float count = 0, t = 0, tt = 0;
    Vec3 x, tx;
  };
  std::array<Sums, 2> sums;
  const std::span<const float> stops = block.Stops();
  for (size_t i = 0; i < kTexels; ++i) {
    const size_t region = block.RegionOf(i);
    const float t = stops[block.indices[i]];
    const Vec3 x = codes[i] - block.lines[region][0];
    Sums& s = sums[region];
    s = {s.count + 1, s.t + t, s.tt + t * t, s.x + x, s.tx + x * t};
  }
  for (size_t region = 0; region < block.RegionCount(); ++region) {
    const Sums& s = sums[region];
    const float mean_t = s.t / s.count;
    const Vec3 slope = (s.tx - s.x * mean_t) / std::max(s.tt - s.t * mean_t, 1e-4F);
    const Vec3 start = block.lines[region][0] + s.x / s.count - slope * mean_t;
    const auto in_range = [](Vec3 code) { return Min(Max(code, {}), Vec3::All(kLargestCode)); };
    block.lines[region] = {in_range(start), in_range(start + slope)};
  }
}

Block FitBlock(const Codes& codes, size_t partition) {
  Block block{.partition = partition};
  for (size_t region = 0; region < block.RegionCount(); ++region) {
    block.lines[region] = WidestLine(codes, block, region);
  }
  ChooseIndices(codes, block);
  FitLinesToIndices(codes, block);
  block.Quantize();
  ChooseIndices(codes, block);
  return block;
}

float MeanErrorOf(const Codes& codes, const Block& block) {
  const std::span<const float> stops = block.Stops();
  Vec3 error;
  for (size_t i = 0; i < kTexels; ++i) {
    const auto& [start, end] = block.lines[block.RegionOf(i)];
    error += Abs(Lerp(start, end, stops[block.indices[i]]) - codes[i]);
  }
  return Brightness(error) / kTexels;
}

Block BestBlock(const Codes& codes) {
  Block best = FitBlock(codes, kOneRegion);
  float least_error = MeanErrorOf(codes, best);
  if (least_error <= kGoodError) return best;
  const auto ranked = RankPartitions(codes);
  for (int i = 0; i < kPartitionsTried; ++i) {
    const Block trial = FitBlock(codes, ranked[i].second);
    const float error = MeanErrorOf(codes, trial);
    if (error < least_error) std::tie(best, least_error) = std::pair(trial, error);
  }
  return best;
}

}  // namespace
}  // namespace bc6h

void FillBlockGutters(MipLevel& level) {
  constexpr Int2 kSide{kBc6hBlockSide, kBc6hBlockSide};
  Rect{{}, level.light.Size() / kSide}.ForEach([&](Int2 at) {
    const Rect block{at * kSide, at * kSide + kSide};
    std::vector<Int2> sources;
    const auto collect = [&](const Rect& rect) {
      rect.Clipped(level.used.rect).ForEach([&](Int2 p) {
        if (level.used[p] != 0) sources.push_back(p);
      });
    };
    collect(block);
    const bool empty = sources.empty();
    if (empty) collect(block.Grown(1));
    block.ForEach([&](Int2 p) {
      if (level.used[p] != 0) return;
      const Int2 from = empty ? block.low + Int2{1, 1} : p;
      const auto nearest = std::ranges::min_element(
          sources, {}, [&](Int2 source) { return Dot(source - from, source - from); });
      level.light[p] = nearest == sources.end() ? Rgb{} : level.light[*nearest];
    });
  });
}

std::string CompressBc6h(const Image& light) {
  std::string bytes;
  bytes.reserve(light.cells.size());
  Rect{{}, light.Size() / Int2{kBc6hBlockSide, kBc6hBlockSide}}.ForEach([&](Int2 at) {
    bc6h::Codes codes;
    for (int i = 0; i < bc6h::kTexels; ++i) {
      const Rgb color = light[at * kBc6hBlockSide + Int2{i % kBc6hBlockSide, i / kBc6hBlockSide}];
      codes[i] = {bc6h::CodeOf(color.x), bc6h::CodeOf(color.y), bc6h::CodeOf(color.z)};
    }
    bc6h::BestBlock(codes).AppendTo(bytes);
  });
  return bytes;
}

}  // namespace bakefarm
