#include <gtest/gtest.h>

#include <set>

#include "common/atlas/layout.h"
#include "common/atlas/linked_blur.h"
#include "common/blob/codec.h"
#include "common/math/morton.h"
#include "common/sampling/sobol.h"
#include "common/sampling/warp.h"
#include "common/space/tile_grid.h"
#include "tests/support/scratch.h"

namespace bakefarm {
namespace {

TEST(Sobol, EveryAlignedRunHasOnePointInEachElementaryCell) {
  for (uint32_t seed = 0; seed < 20; ++seed) {
    for (const float columns : {1.0F, 2.0F, 8.0F, 16.0F, 64.0F, 256.0F}) {
      std::set<Int2> cells;
      for (uint32_t i = 0; i < 256; ++i) {
        cells.insert(TexelAt(SobolPoint(seed, 256 * seed + i).Pair(seed % 5) * Vec2{columns, 256 / columns}));
      }
      EXPECT_EQ(cells.size(), 256U) << "seed " << seed << ", columns " << columns;
    }
  }
}

TEST(Sobol, DimensionsAreUncorrelated) {
  constexpr int kCount = 1 << 16;
  double product = 0;
  for (uint32_t i = 0; i < kCount; ++i) product += SobolPoint(7, i).Single(0) * SobolPoint(7, i).Single(1);
  EXPECT_NEAR(product / kCount, 0.25, 0.002);
}

// With a cosine density, sin^2 of the polar angle and the azimuth are both uniform.
TEST(Warp, CosineSamplesFollowTheirPdf) {
  constexpr int kCount = 64'000;
  Random random(1);
  Grid<double> counts(Int2{8, 8});
  for (int i = 0; i < kCount; ++i) {
    const Vec3 d = SampleCosineHemisphere({random.Between(0, 1), random.Between(0, 1)});
    ASSERT_NEAR(Length(d), 1, 1e-5);
    ++counts[counts.Clamp(TexelAt(Vec2{1 - d.z * d.z, std::atan2(d.y, d.x) / (2 * kPi) + 0.5F} * 8))];
  }
  double chi_square = 0;
  for (const double count : counts.cells) chi_square += Square(count - kCount / 64.0) / (kCount / 64.0);
  EXPECT_LT(chi_square, 92);  // The 99th percentile for 63 degrees of freedom.
}

TEST(Basis, IsOrthonormalAndRightHanded) {
  Random random(2);
  for (int i = 0; i < 1000; ++i) {
    const Basis basis = Basis::About(i == 0 ? Vec3{0, 0, -1} : random.Direction());
    EXPECT_NEAR(Length(basis.x), 1, 1e-5);
    EXPECT_NEAR(Dot(basis.x, basis.y), 0, 1e-5);
    EXPECT_NEAR(Length(Cross(basis.x, basis.y) - basis.z), 0, 1e-5);
  }
}

TEST(Morton, RoundTrips) {
  Rect{{}, {70, 70}}.ForEach([](Int2 p) { EXPECT_EQ(FromMorton(Morton(p.x, p.y)), p); });
}

TEST(VtCode, FollowsItsFormula) {
  EXPECT_EQ(VtCode::Root().Bits(), 1024U);
  EXPECT_EQ(VtCode({1023, 1023, 1023}, 0).Bits(), 0x7fffffffU);
  EXPECT_EQ(VtCode({3, 2, 1}, 4).Bits(), (3U * 1048576 + 2 * 1024 + 1) * 32 + 16);
}

TEST(VtCode, EveryVoxelClimbsToTheRootThroughParentsThatHoldIt) {
  Random random(3);
  for (int i = 0; i < 1000; ++i) {
    const Int3 voxel{random.Below(1024), random.Below(1024), random.Below(1024)};
    VtCode code(voxel, 0);
    for (int layer = 0; layer < kRootLayer; ++layer, code = code.Parent()) {
      const Int3 cell{voxel.x / code.Side(), voxel.y / code.Side(), voxel.z / code.Side()};
      ASSERT_EQ(code.Layer(), layer);
      ASSERT_EQ(code.Cell(), cell);
      ASSERT_EQ(code.Parent().Child(cell.x % 2 + cell.y % 2 * 2 + cell.z % 2 * 4), code);
    }
    EXPECT_EQ(code, VtCode::Root());
  }
}

TEST(TileGrid, TheWorldsOriginIsTheCentreOfATile) {
  const TileGrid grid;
  EXPECT_EQ(grid.TileAt({-127.9, 0, 127.9}), (Int3{0, 0, 0}));
  EXPECT_EQ(grid.TileAt({-128.1, 0, 128.1}), (Int3{-1, 0, 1}));
  EXPECT_EQ(grid.Origin({-1, 0, 2}), (DVec3{-256, 0, 512}));
}

TEST(PackedRgb, KeepsEachChannelAtAnyBrightness) {
  EXPECT_FALSE(PackedRgb().HasValue());
  EXPECT_TRUE(PackedRgb(Rgb{}).HasValue());
  const Rgb color{3e8F, 0.123456F, 7e-9F};
  for (int c = 0; c < 3; ++c) EXPECT_NEAR(PackedRgb(color).Value()[c] / color[c], 1, 0x1p-14);
}

TEST(Codec, RoundTripsAndRejectsEveryTruncation) {
  const AuthoredLayout value{
      {.triangles = {{{{{1, 2}, {3, 4}, {5, 6}}}, 7, 1}}, .sheet_sizes = {{8, 9}}, .border = 1}, "text"};
  const std::string bytes = EncodeBytes(value);
  const auto decoded = Decode<AuthoredLayout>(bytes);
  EXPECT_EQ(decoded.layout.triangles.at(0).uv[2], (Vec2{5, 6}));
  EXPECT_EQ(decoded.fault, "text");
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THROW(Decode<AuthoredLayout>(bytes.substr(0, size)), std::runtime_error) << size;
  }
}

TEST(LinkedBlur, KeepsAllLightOnItsOwnSideOfAWall) {
  Grid<TexelFlags> flags(Int2{9, 7});
  Grid<float> light(flags.rect);
  Random random(4);
  flags.rect.ForEach([&](Int2 p) {
    flags[p] = {.link_right = p.x != 2, .link_down = true};
    if (p.x <= 2) light[p] = random.Between(0, 100);
  });
  // Half of each outermost texel lies outside.
  const auto total = [&] {
    float sum = 0;
    light.rect.ForEach([&](Int2 p) { sum += light[p] * (p.x == 1 ? 1 : 0.5F) * (p.y % 6 == 0 ? 0.5F : 1); });
    return sum;
  };
  const float before = total();
  BlurLinked(flags, 4, light);
  EXPECT_NEAR(total(), before, before * 1e-5);
  flags.rect.ForEach([&](Int2 p) { EXPECT_EQ(light[p] > 0, p.x <= 2); });
}

}  // namespace
}  // namespace bakefarm
