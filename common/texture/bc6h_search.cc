#include "common/texture/bc6h_search.h"

#include <bit>

#include "common/math/lanes.h"
#include "common/math/wide.h"

// The vectors below never cross a call that is not inlined, so their calling convention does not matter.
#pragma GCC diagnostic ignored "-Wpsabi"

namespace bakefarm::bc6h {
namespace {

// A block whose texels are this near on average is searched no further.
constexpr float kGoodError = 0.006F;
// Unused texels repeat their neighbours, and only wide filters read them.
constexpr float kUnusedImportance = 0.02F;
// A black texel's error is measured against this share of the block's darkest light.
constexpr float kBlackShare = 0.05F;

// Each lane holds one trial.
using Floats = float __attribute__((vector_size(4 * kLaneCount)));
using Ints = int32_t __attribute__((vector_size(4 * kLaneCount)));
using Colors = std::array<Floats, 3>;

constexpr Floats Every(float value) { return Floats{} + value; }
Floats Least(Floats a, Floats b) { return a < b ? a : b; }
Floats Most(Floats a, Floats b) { return a > b ? a : b; }
Floats Size(Floats a) { return Most(a, -a); }
Floats Within(Floats a, Floats low, Floats high) { return Least(Most(a, low), high); }
Floats Whole(Floats a) { return __builtin_convertvector(__builtin_convertvector(a, Ints), Floats); }

constexpr float kSmallestNormalHalf = 0x1p-14F;
constexpr int32_t kExponentBiasGap = (127 - 15) << 23;

// The decoder multiplies a code by 31/64, rounds down, and reads that as a half float.
Floats LightOf(Floats code) {
  const Ints half = __builtin_convertvector(code * (31.0F / 64), Ints);
  const auto normal = std::bit_cast<Floats>(half * 0x2000 + kExponentBiasGap);
  return normal < kSmallestNormalHalf ? __builtin_convertvector(half, Floats) * 0x1p-24F : normal;
}

float CodeOf(float light) {
  const float half = light < kSmallestNormalHalf
                         ? std::max(light, 0.0F) * 0x1p24F
                         : static_cast<float>(std::bit_cast<int32_t>(light) - kExponentBiasGap) * 0x1p-13F;
  return std::min(half * (64.0F / 31) + 1, kLargestCode);
}

struct Target {
  std::array<float, 3> light, code;
  float importance;
  float weight;                      // The error of a unit of light.
  std::array<float, 3> code_weight;  // About that of a code.
};
using Targets = std::array<Target, kTexels>;

// The errors of a block then add up to about the mean of its texels' relative errors.
Targets TargetsOf(const std::array<Texel, kTexels>& texels) {
  constexpr float kLightPerCode = 1.0F / 3000;  // As a share of the light.
  float darkest = kInfinity;
  for (const Texel& texel : texels) {
    if (!IsBlack(texel.light)) darkest = std::min(darkest, Brightness(texel.light));
  }
  const float black = std::isfinite(darkest) ? kBlackShare * darkest : 0;
  Targets targets;
  for (size_t i = 0; i < kTexels; ++i) {
    const Rgb light = Min(Max(texels[i].light, {}), Rgb::All(65504));
    Target& target = targets[i];
    target.importance = texels[i].used ? 1 : kUnusedImportance;
    target.weight = target.importance / (3 * kTexels * std::max({Brightness(light), black, 0x1p-24F}));
    for (int c = 0; c < 3; ++c) {
      target.light[c] = light[c];
      target.code[c] = CodeOf(light[c]);
      target.code_weight[c] =
          target.weight * kLightPerCode * std::max({light[c], black / 8, kSmallestNormalHalf});
    }
  }
  return targets;
}

Ints BitsOf(Ints partitions) {
  Ints bits{};
  for (int lane = 0; lane < kLaneCount; ++lane) bits[lane] = kPartitions[partitions[lane]];
  return bits;
}

struct Found {
  Block block;
  float error = kInfinity;
};

// Ways to encode one block, improved side by side.
template <size_t kRegions>
class Trials {
 public:
  Trials(const Targets& targets, Ints partitions) : targets_(targets), partitions_(partitions) {
    const Ints bits = BitsOf(partitions);
    for (int i = 0; i < kTexels; ++i) in_second_[i] = (bits & (1 << i)) != 0;
    for (size_t region = 0; region < kRegions; ++region) {
      Colors first;
      for (int c = 0; c < 3; ++c) first[c] = Every(targets[region == 0 ? 0 : kTexels - 1].code[c]);
      ends_[2 * region + 1] = Farthest(region, first);
      ends_[2 * region] = Farthest(region, ends_[2 * region + 1]);
    }
    if constexpr (kRegions == 1) Stretch();
  }

  // Least squares, for each region and channel. Large misses count for less, as the error is not squared.
  void FitEnds() {
    constexpr float kSmallMiss = 20;  // In codes.
    for (int c = 0; c < 3; ++c) {
      std::array<std::array<Floats, 5>, kRegions> sums{};
      for (size_t i = 0; i < kTexels; ++i) {
        const Floats t = stops_[i];
        const Floats miss = targets_[i].code[c] - CodeAt(i, c, t);
        const Floats weight = targets_[i].code_weight[c] / (Size(miss) + kSmallMiss);
        for (size_t region = 0; region < kRegions; ++region) {
          const Floats w = OfRegion(region, i, weight);
          auto& [all, ts, tts, misses, t_misses] = sums[region];
          all += w;
          ts += w * t;
          tts += w * t * t;
          misses += w * miss;
          t_misses += w * t * miss;
        }
      }
      for (size_t region = 0; region < kRegions; ++region) {
        const auto& [all, ts, tts, misses, t_misses] = sums[region];
        const Floats mean_t = ts / all;
        const Floats tilt = (t_misses - misses * mean_t) / Most(tts - ts * mean_t, 1e-4F * all);
        const Floats lift = misses / all - tilt * mean_t;
        for (const size_t end : {2 * region, 2 * region + 1}) {
          ends_[end][c] =
              Within(ends_[end][c] + (end % 2 == 0 ? lift : lift + tilt), Floats{}, Every(kLargestCode));
        }
      }
    }
  }

  // Gives each texel the stop nearest to it, or with `kTryBoth`, the better of the two round it. Once the
  // ends are quantized, it also sums the errors.
  template <bool kTryBoth = false>
  void ChooseStops() {
    error_ = Floats{};
    for (size_t i = 0; i < kTexels; ++i) {
      Floats along{};
      Floats length = Every(1e-30F);
      for (int c = 0; c < 3; ++c) {
        const Floats start = EndFor(i, 0, c);
        const Floats way = EndFor(i, 1, c) - start;
        const Floats weighted = way * Square(targets_[i].code_weight[c]);
        along += (targets_[i].code[c] - start) * weighted;
        length += way * weighted;
      }
      // The first texel's index has no top bit.
      const Floats last = Every(i == 0 && quantized_ ? (kLastIndex - 1) / 2 : kLastIndex);
      const Floats at = Within(along / length * kLastIndex, Floats{}, last);
      stops_[i] = StopOf(Whole(kTryBoth ? at : at + 0.5F));
      if (!quantized_) continue;
      Floats error = ErrorAt(i, stops_[i]);  // NOLINT(misc-const-correctness): it changes if kTryBoth.
      if constexpr (kTryBoth) {
        const Floats next = StopOf(Least(Whole(at) + 1, last));
        const Floats next_error = ErrorAt(i, next);
        stops_[i] = next_error < error ? next : stops_[i];
        error = Least(error, next_error);
      }
      error_ += error;
    }
  }

  // Chooses the finest mode that holds the ends, and moves them to what it stores.
  void Quantize() {
    const Ints reversed = stops_[0] > 0.5F;
    Colors reach{};
    for (int c = 0; c < 3; ++c) {
      const Floats first = ends_[0][c];
      ends_[0][c] = reversed ? ends_[1][c] : first;
      ends_[1][c] = reversed ? first : ends_[1][c];
      for (size_t end = 1; end < kEnds; ++end) reach[c] = Most(reach[c], Size(ends_[end][c] - ends_[0][c]));
    }
    for (size_t number = kModes.size(); number-- > 0;) {
      const Mode& mode = kModes[number];
      if (mode.regions != kRegions) continue;
      Ints holds = ~Ints{};
      for (int c = 0; c < 3; ++c) holds &= reach[c] <= mode.Reach(c) * mode.Step();
      modes_ = holds ? Ints{} + static_cast<int32_t>(number) : modes_;
      step_ = holds ? Every(mode.Step()) : step_;
      for (int c = 0; c < 3; ++c) reach_[c] = holds ? Every(mode.Reach(c)) : reach_[c];
    }
    for (size_t end = 0; end < kEnds; ++end) {
      for (int c = 0; c < 3; ++c) {
        stored_[end][c] = Storable(end, c, Whole(ends_[end][c] / step_));
        ends_[end][c] = CodeOfStored(stored_[end][c]);
      }
    }
    quantized_ = true;
  }

  std::array<Floats, kRegions> ChannelErrors(int c) const {
    std::array<Floats, kRegions> errors{};
    for (size_t i = 0; i < kTexels; ++i) {
      const Floats error = MissAt(i, c, stops_[i]) * targets_[i].weight;
      for (size_t region = 0; region < kRegions; ++region) errors[region] += OfRegion(region, i, error);
    }
    return errors;
  }

  // With the stops fixed, each line of each channel takes the best of the pairs of ends beside its own.
  void NudgeEnds() {
    for (int c = 0; c < 3; ++c) NudgeEnds(c);
  }

  void NudgeEnds(int c) {
    std::array<Floats, kEnds> best;
    std::array<Floats, kRegions> least;
    least.fill(Every(kInfinity));
    for (const float move_start : {0.0F, -1.0F, 1.0F}) {
      for (const float move_end : {0.0F, -1.0F, 1.0F}) {
        std::array<Floats, kEnds> trial;
        for (size_t end = 0; end < kEnds; ++end) {
          trial[end] = Storable(end, c, stored_[end][c] + (end % 2 == 0 ? move_start : move_end));
          ends_[end][c] = CodeOfStored(trial[end]);
        }
        const std::array<Floats, kRegions> errors = ChannelErrors(c);
        for (size_t end = 0; end < kEnds; ++end) {
          best[end] = errors[end / 2] < least[end / 2] ? trial[end] : best[end];
        }
        for (size_t region = 0; region < kRegions; ++region) {
          least[region] = Least(least[region], errors[region]);
        }
      }
    }
    for (size_t end = 0; end < kEnds; ++end) {
      stored_[end][c] = Storable(end, c, best[end]);
      ends_[end][c] = CodeOfStored(stored_[end][c]);
    }
  }

  // Only once the ends are quantized and the stops chosen for them.
  void Offer(Found& found) const {
    const int lane = BestLane();
    if (error_[lane] >= found.error) return;
    found.error = error_[lane];
    found.block.mode = modes_[lane];
    found.block.partition = partitions_[lane];
    for (size_t end = 0; end < kEnds; ++end) {
      for (int c = 0; c < 3; ++c) found.block.ends[end][c] = static_cast<int>(stored_[end][c][lane]);
    }
    for (size_t i = 0; i < kTexels; ++i) found.block.indices[i] = Whole(stops_[i] * kLastIndex + 0.5F)[lane];
  }

  float LeastError() const { return error_[BestLane()]; }

 private:
  static constexpr size_t kEnds = 2 * kRegions;
  static constexpr float kLastIndex = LastIndex(kRegions);

  static Floats StopOf(Floats index) { return Whole(index * (64 / kLastIndex) + 0.5F) * (1.0F / 64); }

  int BestLane() const {
    int lane = 0;
    for (int other = 1; other < kLaneCount; ++other) lane = error_[other] < error_[lane] ? other : lane;
    return lane;
  }

  Floats OfRegion(size_t region, size_t texel, Floats value) const {
    if constexpr (kRegions == 1) return value;
    return region == 0 ? (in_second_[texel] ? Floats{} : value) : (in_second_[texel] ? value : Floats{});
  }
  Floats EndFor(size_t texel, size_t end, int c) const {
    if constexpr (kRegions == 1) return ends_[end][c];
    return in_second_[texel] ? ends_[2 + end][c] : ends_[end][c];
  }
  Floats CodeAt(size_t texel, int c, Floats stop) const {
    const Floats start = EndFor(texel, 0, c);
    return start + (EndFor(texel, 1, c) - start) * stop;
  }
  Floats MissAt(size_t texel, int c, Floats stop) const {
    return Size(LightOf(CodeAt(texel, c, stop) + 0.5F) - targets_[texel].light[c]);
  }
  Floats ErrorAt(size_t texel, Floats stop) const {
    return (MissAt(texel, 0, stop) + MissAt(texel, 1, stop) + MissAt(texel, 2, stop)) *
           targets_[texel].weight;
  }

  Floats Storable(size_t end, int c, Floats stored) const {
    if (end > 0) stored = Within(stored, stored_[0][c] - reach_[c] - 1, stored_[0][c] + reach_[c]);
    return Within(stored, Floats{}, (kLargestCode + 1) / step_ - 1);
  }
  Floats CodeOfStored(Floats stored) const {
    const Floats low = stored * step_;
    return stored == 0 ? Floats{}
                       : (low + step_ > kLargestCode ? Every(kLargestCode) : low + Whole(step_ * 0.5F));
  }

  // The texel of a region that lies farthest from a colour.
  Colors Farthest(size_t region, const Colors& from) const {
    Colors found = from;
    Floats most{};
    for (size_t i = 0; i < kTexels; ++i) {
      Floats gap = Every(1);
      for (int c = 0; c < 3; ++c) gap += Size(targets_[i].code[c] - from[c]);
      gap = OfRegion(region, i, gap);
      for (int c = 0; c < 3; ++c) found[c] = gap > most ? Every(targets_[i].code[c]) : found[c];
      most = Most(most, gap);
    }
    return found;
  }

  // With no partitions to tell them apart, the trials differ in where their stops fall.
  void Stretch() {
    constexpr float kStretch = 0.05F;
    constexpr Floats kBack = {0, 0, 0, -1, -1, 1, 1, 0};
    constexpr Floats kForth = {0, -1, 1, 0, -1, 0, 1, 2};
    for (int c = 0; c < 3; ++c) {
      const Floats way = (ends_[1][c] - ends_[0][c]) * kStretch;
      ends_[0][c] = Within(ends_[0][c] - way * kBack, Floats{}, Every(kLargestCode));
      ends_[1][c] = Within(ends_[1][c] + way * kForth, Floats{}, Every(kLargestCode));
    }
  }

  const Targets& targets_;
  Ints partitions_;
  std::array<Ints, kTexels> in_second_;
  std::array<Colors, kEnds> ends_{};  // In codes. Two for each region.
  std::array<Floats, kTexels> stops_;
  Floats error_{};

  bool quantized_ = false;
  Ints modes_{};
  Floats step_{};
  Colors reach_{};
  std::array<Colors, kEnds> stored_{};  // The ends, in steps.
};

// Sums that give the spread of some texels about their mean.
struct Moments {
  void Add(Floats weight, const std::array<float, 3>& x) {
    count += weight;
    for (int c = 0; c < 3; ++c) {
      sum[c] += weight * x[c];
      squares[c] += weight * (x[c] * x[c]);
      products[c] += weight * (x[c] * x[(c + 1) % 3]);
    }
  }

  // About what a line with eight stops leaves of the spread, summed over the texels.
  Floats Residue() const {
    Colors variance;
    for (int c = 0; c < 3; ++c) variance[c] = squares[c] - sum[c] * sum[c] / count;
    const Floats total = Size(variance[0] + variance[1] + variance[2]);
    // The sum of the eigenvalues' pairwise products, over their sum, is near that of the two small ones.
    Floats pairs{};
    for (int c = 0; c < 3; ++c) {
      const int next = (c + 1) % 3;
      const Floats covariance = products[c] - sum[c] * sum[next] / count;
      pairs += variance[c] * variance[next] - covariance * covariance;
    }
    Floats residue = (Size(pairs) / (total + 1e-12F) + total * 0.01F) * count;
    for (int lane = 0; lane < kLaneCount; ++lane) residue[lane] = std::sqrt(residue[lane]);
    return residue;
  }

  Floats count{};
  Colors sum{}, squares{}, products{};
};

Ints PromisingPartitions(const Targets& targets) {
  std::array<float, 3> scale{};
  for (const Target& target : targets) {
    for (int c = 0; c < 3; ++c) scale[c] += target.code_weight[c];
  }
  std::array<float, kPartitions.size()> residues;
  for (int32_t first = 0; first < std::ssize(residues); first += kLaneCount) {
    const Ints bits = BitsOf(Ints{0, 1, 2, 3, 4, 5, 6, 7} + first);
    Floats residue{};
    for (const Ints members : {bits, ~bits}) {
      Moments moments;
      for (int i = 0; i < kTexels; ++i) {
        std::array<float, 3> x;
        for (int c = 0; c < 3; ++c) x[c] = (targets[i].code[c] - targets[0].code[c]) * scale[c];
        moments.Add((members & (1 << i)) != 0 ? Every(targets[i].importance) : Floats{}, x);
      }
      residue += moments.Residue();
    }
    for (int lane = 0; lane < kLaneCount; ++lane) residues[first + lane] = residue[lane];
  }
  // Each takes its place by counting, which has no branches to mispredict.
  Ints partitions{};
  for (int32_t partition = 0; partition < std::ssize(residues); ++partition) {
    const auto better =
        std::ranges::count_if(residues, [&](float other) { return other < residues[partition]; });
    if (better < kLaneCount) partitions[better] = partition;
  }
  return partitions;
}

template <size_t kRegions>
void Settle(Trials<kRegions>& trials, Found& found) {
  trials.ChooseStops();
  trials.FitEnds();
  trials.Quantize();
  trials.ChooseStops();
  trials.Offer(found);
}

template <size_t kRegions>
void Polish(Trials<kRegions>& trials, Found& found) {
  constexpr float kMostGain = 1.25F;
  if (trials.LeastError() > kMostGain * found.error) return;
  trials.NudgeEnds();
  trials.template ChooseStops<true>();
  trials.Offer(found);
}

BAKEFARM_WIDE Block Search(const Targets& targets) {
  Found found;
  Trials<1> whole(targets, Ints{});
  Settle(whole, found);
  if (found.error <= kGoodError) return found.block;
  Trials<2> parted(targets, PromisingPartitions(targets));
  Settle(parted, found);
  // The worse the block, the more rounds it is worth.
  for (const float times : {1.0F, 3.0F, 9.0F, 27.0F}) {
    if (found.error <= times * kGoodError) break;
    Polish(parted, found);
    Polish(whole, found);
  }
  return found.block;
}

}  // namespace

Block BestBlock(const std::array<Texel, kTexels>& texels) { return Search(TargetsOf(texels)); }

}  // namespace bakefarm::bc6h
