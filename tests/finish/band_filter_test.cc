#include "worker/finish/band_filter.h"

#include <gtest/gtest.h>

#include "tests/support/scratch.h"

namespace bakefarm {
namespace {

constexpr Int2 kSize{96, 96};

Grid<TexelFlags> OneChart() {
  return Grid<TexelFlags>(kSize, {.used = true, .link_right = true, .link_down = true});
}

// Each sample is uniform between 0 and twice the light.
template <typename Light>
BlockSums Sampled(int count, Light light) {
  Random random(1);
  BlockSums sums(kSize);
  sums.rect.ForEach([&](Int2 p) {
    for (int i = 0; i < count; ++i) {
      const float value = random.Between(0, 2 * light(p));
      sums[p].indirect += Rgb::All(value);
      sums[p].squares += Square(value);
      ++sums[p].count;
    }
  });
  return sums;
}

template <typename Light>
float MeanError(const Image& image, const Rect& where, Light light) {
  float sum = 0;
  where.ForEach([&](Int2 p) { sum += std::abs(image[p].x / light(p) - 1); });
  return sum / static_cast<float>(where.Size().x * where.Size().y);
}

// Unfiltered, the standard error is 1 / sqrt(3 * 16), and the mean error sqrt(2 / pi) of that: 11.5%.
TEST(BandFilter, RemovesFiveSixthsOfTheNoiseFromASlope) {
  const auto light = [](Int2 p) { return 1 + static_cast<float>(p.x + p.y) / 100; };
  EXPECT_LT(MeanError(FilterBands(OneChart(), Sampled(16, light)), {{}, kSize}, light), 0.115F / 6);
}

TEST(BandFilter, KeepsAShadowOneTexelWide) {
  const auto light = [](Int2 p) { return p.x == 40 ? 0.3F : 1.0F; };
  EXPECT_LT(MeanError(FilterBands(OneChart(), Sampled(64, light)), {{39, 0}, {42, kSize.y}}, light), 0.05F);
}

TEST(BandFilter, LetsNoLightAcrossABrokenLink) {
  Grid<TexelFlags> flags = OneChart();
  for (int y = 0; y < kSize.y; ++y) flags[{40, y}].link_right = false;
  const Image filtered = FilterBands(flags, Sampled(4, [](Int2 p) { return p.x <= 40 ? 1000.0F : 0.0F; }));
  Rect{{41, 0}, kSize}.ForEach([&](Int2 p) { ASSERT_TRUE(IsBlack(filtered[p])); });
}

TEST(BandFilter, LeavesLightWithNoVarianceAsItIs) {
  Random random(2);
  BlockSums sums(kSize);
  for (TexelSums& texel : sums.cells) {
    const float value = random.Between(1, 2);
    texel = {.indirect = Rgb::All(4 * value), .squares = 4 * Square(value), .count = 4};
  }
  EXPECT_LT(MeanError(FilterBands(OneChart(), sums), sums.rect, [&](Int2 p) { return sums[p].Mean().x; }),
            1e-5F);
}

}  // namespace
}  // namespace bakefarm
