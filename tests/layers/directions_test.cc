#include "tests/layers/layered_floor.h"

namespace bakefarm {
namespace {

using Directions = LayeredFloor;

constexpr Vec3 kTilted{0.5F, 0.8660254F, 0};
constexpr const char* kBothDirections = "outputs = ['directional', 'sh']\n";

TEST_F(Directions, PointAtTheOneLamp) {
  constexpr Vec3 kLamp{0.5F, 1.5F, -0.3F};
  for (const std::string radius : {"0", "0.05"}) {  // A key lamp, and then one that is sampled.
    BakedLayers out = BakeInto(
        radius,
        kBothDirections +
            fmt::format("[[light]]\nposition = [0.5, 1.5, -0.3]\nintensity = 9\nradius = {}", radius));
    EXPECT_LT(WorstOf(("ahd_degrees_" + radius).c_str(),
                      [&](Vec3 p) { return DegreesBetween(out.At(p).Direction("directional"), kLamp - p); }),
              2);
    EXPECT_LT(WorstOf(("sh_degrees_" + radius).c_str(),
                      [&](Vec3 p) { return DegreesBetween(out.At(p).Bands(1).moment, kLamp - p); }),
              2);
    const auto expected = [&](Vec3 p) {
      return Rgb::All(9 * std::max(0.0F, Dot(kTilted, kLamp - p)) / std::pow(Length(kLamp - p), 3.0F) / kPi);
    };
    EXPECT_LT(ErrorOf("tilted", [&](Vec3 p) { return out.At(p).Directional(kTilted); }, expected), 0.01);
  }
}

TEST_F(Directions, ATiltedNormalSeesLessOfAnEvenSky) {
  BakedLayers out = BakeInto("out", std::string(kBothDirections) + "sky = [1, 1, 1]");
  const auto expected = [](Vec3) { return Rgb::All((1 + kTilted.y) / 2); };
  EXPECT_LT(ErrorOf("ahd", [&](Vec3 p) { return out.At(p).Directional(kTilted); }, expected), 0.01);
  // The non-linear formula with r = 1/2.
  const auto of_two_bands = [](Vec3) { return Rgb::All((1 + 6 * Square((1 + kTilted.y) / 2)) / 7); };
  EXPECT_LT(ErrorOf("sh", [&](Vec3 p) { return out.At(p).FromSh(kTilted); }, of_two_bands), 0.01);
}

TEST_F(Directions, EachColourHasItsOwn) {
  scene.AddLight({{"type", "directional"}, {"intensity", 2e5}, {"color", {1, 0, 0}}}, {},
                 Normalize(Vec3{-1, -1, 0}));
  scene.AddLight({{"type", "directional"}, {"intensity", 4e5}, {"color", {0, 0, 1}}}, {},
                 Normalize(Vec3{0, -1, 2}));
  BakedLayers out = BakeInto("out", kBothDirections, 0.2);
  EXPECT_LT(DegreesBetween(out.At({}).Bands(0).moment, {1, 1, 0}), 0.1);
  EXPECT_LT(DegreesBetween(out.At({}).Bands(2).moment, {0, 1, -2}), 0.1);
  EXPECT_NEAR(out.At({}).FromSh(kUp).z, 4e5 / std::sqrt(5) / kPi, 100);
}

TEST_F(Directions, GiveBackTheFlatLightAndLeaveItAlone) {
  scene.Add("Wall", Cuboid({-1, 0.01F, -2.5F}, {1, 1.5F, -2.1F}), Matte({0.8F, 0.3F, 0.2F}));
  scene.Add("Panel", Flipped(Floor(0.4F, 1.2F)), Glowing({2, 4, 6}));
  const std::string light = "sky = [0.2, 0.3, 0.5]\n[[light]]\nposition = [1, 1, 1]\nintensity = 5";
  BakedLayers out = BakeInto("out", kBothDirections + light, 0.1);
  const auto off_by = [&](Rgb got, Vec3 p) {
    return MaxComponent(Abs(got / out.At(p).Light() - Rgb::All(1)));
  };
  EXPECT_LT(WorstOf("ahd", [&](Vec3 p) { return off_by(out.At(p).Directional(kUp), p); }), 0.01);
  EXPECT_LT(WorstOf("sh", [&](Vec3 p) { return off_by(out.At(p).FromSh(kUp), p); }), 0.01);
  BakeInto("plain", light, 0.1);
  EXPECT_TRUE(ReadFile(scratch / "out/lightmap_0.exr") == ReadFile(scratch / "plain/lightmap_0.exr"));
}

TEST_F(Directions, MeetAcrossASeam) {
  scene.Add("Next", Quad({2, 0, 1.37F}, {1.53F, 0, 0}, {0, 0, -2.9F}), Matte({}));
  scene.Add("Panel", Flipped(Floor(0.6F, 1)), Glowing({5, 5, 5}));
  BakedLayers out =
      BakeInto("out", std::string(kBothDirections) + "denoise = false\nquality = 'preview'", 0.1);
  float jumps = 0;
  float steps = 0;  // Over one texel, where the noise is not stitched.
  for (int i = -12; i <= 12; ++i) {
    const auto at = [&](float x) {
      return out.At({x, 0, 0.1F * static_cast<float>(i)}).Direction("directional");
    };
    jumps += DegreesBetween(at(1.999F), at(2.001F));
    steps += DegreesBetween(at(1.799F), at(1.899F));
  }
  EXPECT_LT(jumps, steps / 3);
}

using Occlusion = LayeredFloor;

// A ceiling at height h closes the directions whose cosine is above h / distance.
TEST_F(Occlusion, CountsOnlyWhatIsNear) {
  scene.Add("Ceiling", Flipped(Floor(4, 0.6F)), Matte({}));
  for (const float distance : {0.5F, 1.0F}) {
    BakedLayers out =
        BakeInto("out", fmt::format("outputs = ['ao']\nsky = [0, 0, 0]\nao_distance = {}", distance), 0.1);
    EXPECT_EQ(out.baked.manifest["ao_distance"], distance);
    EXPECT_LT(ErrorOf(
                  "open", [&](Vec3 p) { return Rgb::All(out.At(p).Png("ao").alpha); },
                  [&](Vec3) { return Rgb::All(std::min(1.0F, Square(0.6F / distance))); }),
              0.02);
  }
}

TEST_F(Occlusion, BendsAwayFromAWall) {
  scene.Add("Wall", Quad({-2, -1, -2000}, {0, 2000, 0}, {0, 0, 4000}), Matte({}));
  BakedLayers out = BakeInto(
      "out", "outputs = ['ao']\nao_distance = 1e4\n[[object]]\nname = 'Wall'\nreceives_lightmap = false");
  EXPECT_LT(WorstOf("open", [&](Vec3 p) { return std::abs(out.At(p).Png("ao").alpha - 0.5F); }), 0.02);
  // Over half a hemisphere, the cosine-weighted mean is 4 / (3 pi) aside and 2 / 3 up.
  EXPECT_LT(WorstOf("degrees",
                    [&](Vec3 p) {
                      return DegreesBetween(out.At(p).Direction("ao"), {4 / (3 * kPi), 2.0F / 3, 0});
                    }),
            2);
}

TEST_F(Occlusion, GlassClosesByWhatItAbsorbs) {
  scene.Add("Pane", Flipped(Floor(30, 0.3F)), Glass({0.7F, 0.7F, 0.7F}));
  BakedLayers out = BakeInto(
      "out", "outputs = ['ao']\nao_distance = 100\n[[object]]\nname = 'Pane'\nreceives_lightmap = false",
      0.2);
  EXPECT_NEAR(out.At({}).Png("ao").alpha, 0.7, 0.01);
}

}  // namespace
}  // namespace bakefarm
