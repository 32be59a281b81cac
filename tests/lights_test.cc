#include <gtest/gtest.h>

#include "common/sampling/sobol.h"
#include "tests/support/scratch.h"
#include "worker/lights/light_tree.h"
#include "worker/lights/sky.h"

namespace bakefarm {
namespace {

// Points that shine all round, one way, or in a cone, some with a range.
std::vector<LightBounds> MixedLights(Random& random) {
  std::vector<LightBounds> lights(300);
  for (size_t i = 0; i < lights.size(); ++i) {
    LightBounds& light = lights[i];
    light.box.Add(random.Within(Vec3::All(-20), Vec3::All(20)));
    light.intensity = random.Between(1, 50);
    if (i % 5 == 0) light.range_m = 15;
    if (i % 3 == 0) continue;
    light.axis = random.Direction();
    light.spread = 0;
    light.cos_cutoff = i % 3 == 1 ? 0 : 0.8F;
  }
  return lights;
}

TEST(LightTree, ChoosesEachLightWithTheProbabilityThatItReports) {
  constexpr uint32_t kSamples = 200'000;
  Random random(1);
  const std::vector<LightBounds> lights = MixedLights(random);
  const LightTree tree(lights);
  const Vec3 point{1, 2, 3};
  const Vec3 normal = random.Direction();
  std::vector<double> shares(lights.size());
  for (uint32_t i = 0; i < kSamples; ++i) {
    const LightTree::Choice choice = tree.Sample(point, normal, (static_cast<float>(i) + 0.5F) / kSamples);
    if (choice.light == kNone) continue;
    shares[choice.light] += 1.0 / kSamples;
    ASSERT_NEAR(choice.probability / tree.Probability(point, normal, choice.light), 1, 1e-4);
  }
  for (uint32_t light = 0; light < lights.size(); ++light) {
    EXPECT_NEAR(shares[light], tree.Probability(point, normal, light), 2e-5);
  }
}

TEST(LightTree, NeverRulesOutALightThatReachesThePoint) {
  Random random(2);
  const std::vector<LightBounds> lights = MixedLights(random);
  const LightTree tree(lights);
  for (int trial = 0; trial < 300; ++trial) {
    const Vec3 point = random.Within(Vec3::All(-25), Vec3::All(25));
    const Vec3 normal = random.Direction();
    for (uint32_t i = 0; i < lights.size(); ++i) {
      const Vec3 to = lights[i].box.Center() - point;
      const bool in_cone =
          lights[i].spread == 1 || -Dot(Normalize(to), lights[i].axis) > lights[i].cos_cutoff;
      if (in_cone && Dot(to, normal) > 0 && Length(to) < lights[i].range_m) {
        ASSERT_GT(tree.Probability(point, normal, i), 0) << "trial " << trial << ", light " << i;
      }
    }
  }
}

TEST(Sky, AUniformOneIsLeftToTheBounces) {
  EXPECT_FALSE(Sky(Image(Int2{1, 1}, {1, 2, 3})).HasBrightParts());
  EXPECT_FALSE(Sky(Image(Int2{64, 32}, {1, 2, 3})).HasBrightParts());
}

TEST(Sky, SamplesIntegrateToTheSolidAngleOfItsBrightParts) {
  constexpr uint32_t kSamples = 1U << 16U;
  Image image(Int2{16, 8}, {1, 1, 1});
  Rect{{0, 0}, {4, 4}}.ForEach(
      [&](Int2 p) { image[p] = Rgb::All(static_cast<float>(40 + 10 * p.x + 5 * p.y)); });
  const Sky sky(image);
  double solid_angle = 0;
  uint32_t mismatches = 0;
  for (uint32_t i = 0; i < kSamples; ++i) {
    const SkySample sample = sky.Sample(SobolPoint(3, i).Pair(0));
    solid_angle += 1.0 / sample.pdf_per_sr / kSamples;
    if (sky.Toward(sample.direction).pdf_per_sr != sample.pdf_per_sr) ++mismatches;
  }
  EXPECT_NEAR(solid_angle, kPi / 2, 0.002);  // An eighth of the sphere.
  EXPECT_LT(mismatches, 10U);                // Those that round into the next pixel.
}

}  // namespace
}  // namespace bakefarm
