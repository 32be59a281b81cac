#include "coordinator/lights/daylight.h"
#include "coordinator/lights/sky_image.h"
#include "tests/lighting/lit_floor.h"

namespace bakefarm {
namespace {

class Skies : public LitFloor {
 protected:
  static constexpr Int2 kSize{512, 256};

  // Preetham's luminance at turbidity 3, integrated over a level floor, in lux.
  static double SkylightLux(double sun_zenith) {
    const auto perez = [](double zenith, double from_sun) {
      return (1 - 0.9269 * std::exp(-0.6387 / std::cos(zenith))) *
             (1 + 5.257 * std::exp(-2.2153 * from_sun) + 0.1693 * Square(std::cos(from_sun)));
    };
    const double overhead =
        1000 * (7.1649 * std::tan(0.419444 * (std::numbers::pi - 2 * sun_zenith)) + 1.7727);
    constexpr int kSteps = 200;
    double sum = 0;
    Rect{{}, {kSteps, kSteps}}.ForEach([&](Int2 p) {
      const double zenith = std::asin(std::sqrt((p.y + 0.5) / kSteps));
      const double cosine =
          std::cos(zenith) * std::cos(sun_zenith) +
          std::sin(zenith) * std::sin(sun_zenith) * std::cos(std::numbers::pi * (p.x + 0.5) / kSteps);
      sum += perez(zenith, std::acos(cosine));
    });
    return std::numbers::pi * overhead * sum / Square(kSteps) / perez(0, sun_zenith);
  }
  static float Luminance(Rgb color) { return Dot(color, {0.2126F, 0.7152F, 0.0722F}); }
};

TEST_F(Skies, AnImagesSunTurnsWithItAndCastsACleanShadow) {
  const Int2 sun{256, 64};  // Toward +X, 45 degrees up.
  Image image(kSize, Rgb::All(0.1F));
  image[sun] = Rgb::All(40000);
  WriteFile(scratch / "sky.exr", EncodeHalfExr(image));
  scene.Add("Roof", Quad({-3, 1, -1}, {6, 0, 0}, {0, 0, 0.5F}), Matte({}));
  Bake("sky = 'sky.exr'\nsky_rotation = 90\nsky_intensity = 2");

  // Now toward -Z, so the shadow lies from z = 0 to 0.5.
  const float sunlight = 40000 * SkyPixelSolidAngle(kSize, sun.y) * SkyDirection(kSize, sun).y / kPi;
  const auto expected = [&](Vec3 p) {
    const float roof = FormFactorOf({{-3, 1, -1}, {3, 1, -1}, {3, 1, -0.5F}, {-3, 1, -0.5F}}, p);
    return Rgb::All(2 * (0.1F * (1 - roof) + (p.z > 0 && p.z < 0.5F ? 0 : sunlight)));
  };
  for (const float z : {-1.5F, -0.09F, 0.09F, 0.25F, 0.41F, 0.59F}) {
    for (const float x : {-1.0F, 0.0F, 1.0F}) {
      EXPECT_NEAR(LightAt({x, 0, z}).x / expected({x, 0, z}).x, 1, 0.01) << z;
    }
  }
}

TEST_F(Skies, AnImageWithNoSunTurnsToo) {
  Image image(kSize);
  Rect{{256, 0}, kSize}.ForEach([&](Int2 p) { image[p] = {1, 1, 1}; });  // The half toward +Z.
  WriteFile(scratch / "sky.exr", EncodeHalfExr(image));
  scene.Add("Wall", Quad({9, 50, 1}, {0, 0, -2}, {0, 2, 0}), Matte({}));  // Faces +X.
  const std::string settings = "sky = 'sky.exr'\nsky_rotation = 60";
  EXPECT_TRUE(Load(settings).imported.scene.lamps.empty());
  Bake(settings);
  ExpectWithinOnePercent([](Vec3) { return Rgb::All(0.5F); });
  EXPECT_NEAR(LightAt({9, 51, 0}, {1, 0, 0}).x, (1 + std::sin(kPi / 3)) / 2, 0.009);
}

TEST_F(Skies, DaylightMatchesItsFormula) {
  Bake("sky = 'daylight'\nsun_elevation = 30\nsun_azimuth = 90");
  const Vec3 to_sun{std::sqrt(0.75F), 0.5F, 0};
  const double lux = SkylightLux(kPi / 3) + Luminance(Sunlight(to_sun, 3)) / 2;
  const double error = Luminance(LightAt({})) * kPi / lux - 1;
  RecordProperty("error_percent", fmt::format("{:.3f}", 100 * error));
  EXPECT_NEAR(error, 0, 0.01);
  EXPECT_LT(
      Length(
          Load("sky = 'daylight'\nsun_elevation = 30\nsun_azimuth = 90").imported.scene.lamps[0].direction +
          to_sun),
      1e-5);
}

TEST_F(Skies, DaylightIsBlueAndItsSunReddensAsItSets) {
  const Rgb overhead = DaylightSky(Normalize(Vec3{1, 1, 0}), 3)[{0, 0}];
  EXPECT_GT(overhead.z, 1.5 * overhead.x);
  EXPECT_NEAR(Luminance(Sunlight(kUpward, 2)), 100'000, 10'000);
  EXPECT_GT(Sunlight({1, 0.05F, 0}, 3).x, 3 * Sunlight({1, 0.05F, 0}, 3).z);
}

TEST_F(Skies, DaylightFollowsTheScenesOwnSun) {
  const Vec3 to_sun = Normalize(Vec3{1, 2, 3});
  scene.AddSun(5, -to_sun);
  const Scene loaded = Load("sky = 'daylight'").imported.scene;
  EXPECT_EQ(loaded.lamps.size(), 1U);
  const Int2 pixel{200, 30};
  const float real_ratio = DaylightSky(to_sun, 3)[pixel].y / Brightness(Sunlight(to_sun, 3));
  EXPECT_NEAR(loaded.sky[pixel].y / 5 / real_ratio, 1, 1e-3);
}

TEST_F(Skies, DaylightFollowsASunThatIsLeftOutAndAddsNone) {
  scene.AddSun(5, {-1, -2, -3});
  const Image expected = Load("sky = 'daylight'").imported.scene.sky;
  GltfJson()["nodes"].back()["extras"]["bakefarm_mode"] = "off";
  const Scene loaded = Load("sky = 'daylight'").imported.scene;
  EXPECT_TRUE(loaded.lamps.empty());
  EXPECT_TRUE(loaded.sky.cells == expected.cells);
}

TEST_F(Skies, ABounceOnlySkyLightsOnlyWhatSeesALitSurface) {
  scene.Add("Grey", Floor(2, 0.01F), Matte(Rgb::All(0.5F)));
  scene.AddNode({{"mesh", scene.AddMesh(Flipped(Floor(1, 1.01F)), Matte({}))},
                 {"extras", {{"bakefarm_casts_shadows", false}}}});
  Bake("sky = [1, 1, 1]\nsky_mode = 'bounce'\nsky_bounce = 4");
  EXPECT_EQ(LightAt({0, 0.01F, 0}).x, 0);
  ExpectWithinOnePercent([](Vec3 p) { return Rgb::All(2 * FormFactorOf(LevelSquare(2, 2.01F), p)); }, 0.9F,
                         1.01F, -kUpward);
}

}  // namespace
}  // namespace bakefarm
