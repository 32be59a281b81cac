#include "worker/finish/band_filter.h"

#include "common/atlas/linked_blur.h"
#include "common/math/wide.h"

namespace bakefarm {
namespace {

constexpr int kLevels = 4;  // The widest blur reaches 15 texels each way.
// The share of white noise's power that falls in a level's band, along one axis. The last is what is left.
constexpr std::array<float, kLevels + 1> kNoiseShares = {0.375F, 0.0781F, 0.0322F, 0.0153F, 0.0417F};
// The same for a level of both axes together.
constexpr std::array<float, kLevels> kRoundNoiseShares = {0.6406F, 0.0603F, 0.0116F, 0.0027F};
// Neighbours share one stratified sequence, so each level has this much less noise than if it were white.
constexpr float kStratification = 0.9F;
// A noisy band's power is estimated from few values, so it must beat the noise's several times over.
constexpr float kMargin = 3;
// A rough result has lost some of its detail, so less of the noise is held against it.
constexpr float kMarginOfRough = 0.7F;

using Light = float __attribute__((vector_size(16)));  // Red, green, blue, and the variance of their mean.
using Powers = float __attribute__((vector_size(8)));  // Of a band, and of the noise that is expected in it.

// Blurs by 1, 2, 1 along one axis, with taps 2^level apart that are mirrored at the ends of a linked run.
class AxisBlur {
 public:
  AxisBlur(const Grid<TexelFlags>& flags, bool down) {
    for (auto& taps : taps_) taps.resize(flags.cells.size());
    ForEachLinkedRun(flags, down, [&](size_t first, size_t stride, int length) {
      for (int level = 0; level < kLevels; ++level) {
        const auto tap = [&](int index) {
          return static_cast<uint32_t>(first + Mirrored(index, length) * stride);
        };
        const auto step = static_cast<int>(1U << static_cast<unsigned>(level));
        for (int i = 0; i < length; ++i) taps_[level][first + i * stride] = {tap(i - step), tap(i + step)};
      }
    });
  }

  template <typename T>
  void Apply(int level, const std::vector<T>& from, std::vector<T>& to) const {
    const std::array<uint32_t, 2>* taps = taps_[std::min(level, kLevels - 1)].data();
    for (size_t i = 0; i < from.size(); ++i) {
      to[i] = (from[taps[i][0]] + from[taps[i][1]]) * 0.25F + from[i] * 0.5F;
    }
  }

 private:
  std::array<std::vector<std::array<uint32_t, 2>>, kLevels> taps_;
};

class BandFilter {
 public:
  // The channels of what `is_signed` may cancel, so its power is not that of its brightness.
  BandFilter(const Grid<TexelFlags>& flags, bool is_signed)
      : is_signed_(is_signed),
        across_(flags, false),
        down_(flags, true),
        powers_(flags.cells.size()),
        spare_(powers_) {}

  std::vector<Light> Run(std::vector<Light> light, Care care) {
    return care == Care::kRough ? Rough(std::move(light)) : Fine(std::move(light));
  }

 private:
  // With one band for each scale, so it cannot smooth along an edge alone.
  BAKEFARM_WIDE std::vector<Light> Rough(std::vector<Light> rest) {
    std::vector<Light> total(rest.size());
    std::vector<Light> blurred_across(rest.size());
    std::vector<Light> band(rest.size());
    for (int level = 0; level < kLevels; ++level) {
      across_.Apply(level, rest, blurred_across);
      down_.Apply(level, blurred_across, band);
      TakeBlur(band, rest);
      std::swap(rest, band);
      Measure(band, level, level, kMargin * kRoundNoiseShares[level]);
      BlurPowers(level + 1, level + 1);
      for (size_t i = 0; i < band.size(); ++i) {
        total[i] += band[i] * std::max(0.0F, 1 - powers_[i][1] / (powers_[i][0] + 1e-37F));
      }
    }
    for (size_t i = 0; i < rest.size(); ++i) rest[i] += total[i];
    return rest;
  }

  // A Wiener filter, with a band for each pair of scales. The rough result says how much detail each has.
  BAKEFARM_WIDE std::vector<Light> Fine(std::vector<Light> rest) {
    std::vector<Light> guide = Rough(rest);
    for (size_t i = 0; i < rest.size(); ++i) guide[i][3] = rest[i][3];
    std::vector<Light> total(rest.size());
    std::array<std::vector<Light>, 4> scratch{total, total, total, total};
    auto& [column, band, guide_column, guide_band] = scratch;
    for (int x = 0; x <= kLevels; ++x) {
      Split(across_, x, rest, column);
      Split(across_, x, guide, guide_column);
      for (int y = 0; y <= kLevels; ++y) {
        Split(down_, y, column, band);
        Split(down_, y, guide_column, guide_band);
        const bool broadest = x == kLevels && y == kLevels;
        Measure(guide_band, x, y, broadest ? 0 : kMarginOfRough * kNoiseShares[x] * kNoiseShares[y]);
        for (size_t i = 0; i < band.size(); ++i) {
          total[i] += band[i] * (1 - powers_[i][1] / (powers_[i][0] + powers_[i][1] + 1e-37F));
        }
      }
    }
    return total;
  }

  // Leaves the detail, with the blurred variance.
  static void TakeBlur(const std::vector<Light>& blurred, std::vector<Light>& from) {
    for (size_t i = 0; i < from.size(); ++i) {
      from[i] = from[i] * Light{1, 1, 1, 0} - blurred[i] * Light{1, 1, 1, -1};
    }
  }

  // Moves a level's detail from `rest` into `band`. Both get the blurred variance.
  static void Split(const AxisBlur& blur, int level, std::vector<Light>& rest, std::vector<Light>& band) {
    if (level < kLevels) {
      blur.Apply(level, rest, band);
      TakeBlur(band, rest);
    }
    std::swap(rest, band);
  }

  void Measure(const std::vector<Light>& band, int x, int y, float white_noise) {
    const float noise = white_noise * std::pow(kStratification, static_cast<float>(x + y));
    for (size_t i = 0; i < band.size(); ++i) {
      const Rgb value{band[i][0], band[i][1], band[i][2]};
      powers_[i] =
          Powers{is_signed_ ? Dot(value, value) * (1.0F / 3) : Square(Brightness(value)), band[i][3] * noise};
    }
    BlurPowers(x, y);
  }

  void BlurPowers(int x, int y) {
    across_.Apply(x, powers_, spare_);
    down_.Apply(y, spare_, powers_);
  }

  bool is_signed_;
  AxisBlur across_, down_;
  std::vector<Powers> powers_, spare_;
};

}  // namespace

Image FilterBands(const Grid<TexelFlags>& flags, const BlockSums& sums, Care care) {
  std::vector<Light> light(sums.cells.size());
  std::ranges::transform(sums.cells, light.begin(), [](const TexelSums& texel) {
    const Rgb mean = texel.Mean();
    return Light{mean.x, mean.y, mean.z, texel.VarianceOfMean()};
  });
  Image filtered(sums.rect);
  std::ranges::transform(BandFilter(flags, false).Run(std::move(light), care), filtered.cells.begin(),
                         [](Light l) { return Max(Rgb{l[0], l[1], l[2]}, {}); });
  return filtered;
}

std::vector<Image> FilterBands(const Grid<TexelFlags>& flags, const BlockSums& sums,
                               std::span<const Grid<LayerSamples>> layers, const LayerPlan& plan, Care care) {
  if (layers.empty()) return {};
  BandFilter filter(flags, true);
  std::vector<Image> filtered;
  for (const Grid<LayerSamples>& layer : layers) {
    std::vector<Light> values(layer.cells.size());
    std::ranges::transform(layer.cells, sums.cells, values.begin(),
                           [](LayerSamples samples, const TexelSums& texel) {
                             const Rgb mean = samples.mean.Value();
                             return Light{mean.x, mean.y, mean.z,
                                          texel.count > 1 ? samples.variance.Value() / (texel.count - 1) : 0};
                           });
    if (std::ranges::any_of(values, [](Light value) { return value[3] > 0; })) {
      // An error in a direction shows far less than one in light.
      const bool is_direction = plan.Directions().Contains(filtered.size()) ||
                                (plan.Occlusion() && filtered.size() == plan.Occlusion().first + 1);
      values = filter.Run(std::move(values), is_direction ? Care::kRough : care);
    }
    std::ranges::transform(values, filtered.emplace_back(layer.rect).cells.begin(),
                           [](Light l) { return Rgb{l[0], l[1], l[2]}; });
  }
  return filtered;
}

}  // namespace bakefarm
