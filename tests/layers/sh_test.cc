#include "common/math/sh.h"

#include <gtest/gtest.h>

#include <numeric>

#include "coordinator/lights/sky_image.h"

namespace bakefarm {
namespace {

constexpr Vec3 kSlanted{0.48F, 0.6F, 0.64F};

TEST(Harmonics, AreOrthonormal) {
  constexpr Int2 kSize{64, 64};
  std::array<Sh<float>, kShCount> products{};
  Rect{{}, kSize}.ForEach([&](Int2 pixel) {
    const Vec3 direction = SkyDirection(kSize, pixel);
    for (size_t k = 0; k < kShCount; ++k) {
      AddToSh(products[k], direction, ShBasis(direction)[k] * SkyPixelSolidAngle(kSize, pixel.y));
    }
  });
  for (size_t i = 0; i < kShCount * kShCount; ++i) {
    EXPECT_NEAR(products[i / kShCount][i % kShCount], i / kShCount == i % kShCount ? 1 : 0, 2e-3) << i;
  }
}

TEST(Harmonics, ThreeBandsOvershootALampBySeventeenSixteenths) {
  Sh<float> radiance{};
  AddToSh(radiance, kSlanted, kPi);
  EXPECT_NEAR(EvaluateSh(CosineConvolved(radiance), kSlanted), 17.0 / 16, 1e-5);
}

TEST(Harmonics, AProbesFitFindsItsLampAndAmbient) {
  Sh<Rgb> radiance{Rgb{0.1F, 0.2F, 0.3F} / kShConstants[0]};
  AddToSh(radiance, kSlanted, Rgb{3, 2, 1} * kPi);
  const Ahd fit = FitAhd(radiance);
  EXPECT_LT(Length(fit.direction - kSlanted), 1e-5);
  EXPECT_LT(Length(fit.highlight - Rgb{3, 2, 1}), 1e-4);
  EXPECT_LT(Length(fit.ambient - Rgb{0.1F, 0.2F, 0.3F}), 1e-4);
}

TEST(Harmonics, ASurfacesFitIsExactForASkyAndALamp) {
  constexpr Vec3 kNormal{0, 1, 0};
  const Ahd fit = FitAhd(ShL1{0.5F + 0.75F, kNormal / 4 + kSlanted * 0.75F}, kNormal);
  const Vec3 tilted = Normalize(Vec3{0.3F, 1, -0.2F});
  EXPECT_NEAR(fit.LightAt(tilted).x, (1 + tilted.y) / 2 + 3 * Dot(tilted, kSlanted), 1e-4);
}

TEST(Harmonics, SmallerFormsKeepALamp) {
  const ShL1 lamp{0.25F, {0, 0.25F, 0}};
  EXPECT_FLOAT_EQ(AmbientCube(lamp)[2], 1);
  EXPECT_FLOAT_EQ(AmbientCube(lamp)[3], 0);
  const Basis frame = Basis::About(kSlanted);
  const std::array<float, 4> fit = FitHBasis(lamp, frame);
  const auto error = [&](Vec3 local) {
    return std::inner_product(fit.begin(), fit.end(), HBasis(local).begin(),
                              -lamp.LightAt(frame.ToWorld(local)));
  };
  EXPECT_NEAR(error({0, 0, 1}), 0, 1e-5);
  for (const Vec3 local : {Vec3{0.6F, 0, 0.8F}, Vec3{0, -0.6F, 0.8F}}) EXPECT_NEAR(error(local), 0, 0.07);
}

}  // namespace
}  // namespace bakefarm
