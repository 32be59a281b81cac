#include "coordinator/lights/sky_image.h"
#include "coordinator/output/manifest.h"
#include "tests/layers/layered_floor.h"
#include "tests/support/program.h"

namespace bakefarm {
namespace {

constexpr const char* kTransfer = "outputs = ['prt']\n";

class Relighting : public LayeredFloor {
 protected:
  Finished Run(const std::string& folder, std::vector<std::string> flags,
               const std::string& from = "out") const {
    flags.insert(flags.begin(), {"relight", (scratch / from).string(), "-o", (scratch / folder).string()});
    return Program(flags).Wait();
  }
  BakedLayers Relit(const std::vector<std::string>& flags) const {
    const Finished run = Run("relit", flags);
    EXPECT_EQ(run.exit_code, 0) << run.messages;
    return BakedLayers(scratch / "relit");
  }
  static std::function<Rgb(Vec3)> LightOf(BakedLayers& layers) {
    return [&layers](Vec3 p) { return layers.At(p).Light(); };
  }

  // A bright porch, so that much of the floor's light has bounced.
  void AddPorch() {
    scene = SceneBuilder();
    scene.Add("Floor", Floor(2), Matte({0.7F, 0.7F, 0.5F}));
    scene.Add("Wall", Cuboid({-2.3F, 0, -2}, {-2, 1.5F, 2}), Matte({0.8F, 0.3F, 0.2F}));
    scene.Add("Roof", Cuboid({-2.3F, 1.5F, -2}, {0, 1.7F, 2}), Matte({0.6F, 0.8F, 0.8F}));
  }

  std::string WriteSmoothSky() const {
    Image sky(Int2{128, 64});
    sky.rect.ForEach([&](Int2 pixel) {
      const Vec3 d = SkyDirection(sky.Size(), pixel);
      sky[pixel] = {1 + 0.8F * d.x, 1 + 0.5F * d.y + 0.8F * d.x * d.z, 0.2F + 2 * Square(d.z + 0.3F)};
    });
    WriteFile(scratch / "sky.exr", EncodeHalfExr(sky));
    return (scratch / "sky.exr").string();
  }
};

TEST_F(Relighting, AnOpenFloorTransfersTheClampedCosine) {
  BakedLayers out = BakeInto("out", std::string(kTransfer) + "sky = [0, 0, 0]", 0.1);
  const Sh<float> expected = CosineConvolved(ShBasis(kUp));
  for (size_t k = 0; k < kShCount; ++k) {
    EXPECT_LT(WorstOf("sky", [&](Vec3 p) { return std::abs(out.At(p).Exr("sky", k).x - expected[k]); }),
              0.005)
        << k;
    EXPECT_EQ(out.At({}).Exr("bounce", k), Rgb{});
  }
}

// All that the underside sees is open ground.
TEST_F(Relighting, TheSunBouncesOffTheGround) {
  scene = SceneBuilder();
  scene.Add("Ground", Floor(1000, -30), Matte({0.5F, 0.5F, 0.5F}));
  scene.Add("Underside", Flipped(Floor(2)), Matte({}));
  BakeInto("out", std::string(kTransfer) + "[[object]]\nname = 'Ground'\nreceives_lightmap = false", 0.2);
  BakedLayers relit = Relit({"--sky", "0,0,0", "--sun", "50,70,1000", "--sun-mode", "bounce"});
  // The clamped cosine, as three bands hold it.
  const float cosine = std::sin(50 * kPi / 180);
  const float bands = 0.25F + cosine / 2 + 5 * (3 * Square(cosine) - 1) / 32;
  EXPECT_LT(ErrorOf(
                "bounce", [&](Vec3 p) { return relit.At(p, -kUp).Light(); },
                [&](Vec3) { return Rgb::All(500 * bands / kPi); }),
            0.02);
}

TEST_F(Relighting, MatchesAFreshBakeUnderASmoothSky) {
  AddPorch();
  const std::string lamp = "\n[[light]]\nposition = [-1, 1, 0]\nintensity = 1";
  BakeInto("out", kTransfer + ("sky = [0, 0, 0]" + lamp), 0.1);
  BakedLayers relit = Relit({"--sky", WriteSmoothSky(), "--sky-rotation", "40", "--sky-intensity", "3"});
  BakedLayers fresh = BakeInto("fresh", "sky = 'sky.exr'\nsky_rotation = 40\nsky_intensity = 3" + lamp, 0.1);
  EXPECT_LT(ErrorOf("mean", LightOf(relit), LightOf(fresh)), 0.01);
  EXPECT_LT(WorstOf("worst",
                    [&](Vec3 p) {
                      return std::abs(Brightness(relit.At(p).Light()) / Brightness(fresh.At(p).Light()) - 1);
                    }),
            0.03);
  EXPECT_THAT(FilesOfManifest(ReadFile(scratch / "relit/manifest.json")),
              testing::UnorderedElementsAre("scene.glb", "lightmap_0.exr", "manifest.json"));
}

TEST_F(Relighting, GroupsSumToTheBakeAndMatchBakesOfTheirOwn) {
  AddPorch();
  scene.Add("Sign", Flipped(Floor(0.3F, 1.2F)), Glowing({1, 4, 1}));
  const auto toml = [](bool all) {
    return fmt::format(R"(
      sky = [{0}, {0}, {0}]
      object = [{{name = "Sign", group = "street"}}]
      light = [{{position = [-1, 1, 1], intensity = 2, radius = 0.1, bounce = 2, group = "street"}},
               {{position = [-1, 1, -1], intensity = {1}}},
               {{type = "sun", direction = [-1, -1, 0], intensity = {1}, mode = "bounce"}}])",
                       all ? 0.3 : 0, all ? 2 : 0);
  };
  BakedLayers out = BakeInto("out", kTransfer + toml(true), 0.1);
  EXPECT_EQ(out.baked.manifest["light_groups"], Json({"other", "sky", "sun", "street"}));
  BakedLayers same = Relit({});
  EXPECT_LT(ErrorOf("sum", LightOf(same), LightOf(out)), 0.01);
  BakedLayers street =
      Relit({"--group", "other=0", "--group", "sky=0", "--group", "sun=0", "--group", "street=2,1,0.5"});
  BakedLayers alone = BakeInto("alone", toml(false), 0.1);
  EXPECT_LT(ErrorOf("alone", LightOf(street), [&](Vec3 p) { return alone.At(p).Light() * Rgb{2, 1, 0.5F}; }),
            0.015);
}

TEST_F(Relighting, ANewSkyTakesTheOldOnesSunWithIt) {
  BakeInto("out", "outputs = ['prt', 'ao', 'shadowmask']\nsky = 'daylight'\nquality = 'preview'", 0.2);
  BakedLayers relit = Relit({"--sky", "1,2,3"});
  EXPECT_LT(Length(relit.At({}).Light() - Rgb{1, 2, 3}), 0.1);
  EXPECT_NEAR(relit.At({}).Png("ao").alpha, 1, 1e-5);
  EXPECT_FALSE(relit.baked.manifest["pages"][0].contains("shadowmask"));
}

constexpr const char* kOwnSun = R"(
  outputs = ['prt']
  quality = 'preview'
  sky = 'daylight'
  [[light]]
  name = 'Sun'
  type = 'sun'
  direction = [0, -1, 1]
  intensity = 1000
)";

TEST_F(Relighting, BakedLightsFollowTheModeOfANewSun) {
  BakeInto("out", kOwnSun, 0.5);
  EXPECT_EQ(Relit({"--sun", "30,120", "--sun-mode", "bounce"}).baked.manifest["baked_lights"], Json::array());
  BakeInto("out", std::string(kOwnSun) + "mode = 'bounce'", 0.5);
  EXPECT_EQ(Relit({"--sun", "30,120", "--sun-mode", "full"}).baked.manifest["baked_lights"],
            Json::array({"Sun"}));
}

TEST_F(Relighting, DaylightFollowsASunOutsideTheSunGroup) {
  for (const char* key : {"group = 'day'", "exclude = true"}) {
    BakedLayers out = BakeInto("out", std::string(kOwnSun) + key, 0.5);
    BakedLayers relit = Relit({"--sky", "daylight"});
    EXPECT_LT(ErrorOf("same", LightOf(relit), LightOf(out)), 0.15) << key;
  }
}

TEST_F(Relighting, DuskIsDarkerThanNoon) {
  BakeInto("out", kOwnSun, 0.5);
  float higher = kInfinity;
  for (const char* sun : {"90,0", "5,0", "0,0"}) {
    const float light = Brightness(Relit({"--sky", "daylight", "--sun", sun}).At({}).Light());
    EXPECT_LT(light, higher) << sun;
    higher = light;
  }
}

TEST_F(Relighting, SkyIntensityScalesDaylightAndItsSunOnce) {
  BakeInto("out", std::string(kTransfer) + "sky = 'daylight'\nquality = 'preview'", 0.5);
  const auto light = [&](const char* intensity) {
    return Brightness(
        Relit({"--sky", "daylight", "--sun", "60,0", "--sky-intensity", intensity}).At({}).Light());
  };
  EXPECT_NEAR(light("0.25") / light("1"), 0.25, 0.002);
}

TEST_F(Relighting, TheSunOfAnImageIsInTheSkyGroupBesideTheScenesOwn) {
  Image sky(Int2{256, 128}, Rgb::All(0.01F));
  sky[Int2{40, 20}] = Rgb::All(50'000);
  const std::string file = (scratch / "sunny.exr").string();
  WriteFile(file, EncodeHalfExr(sky));
  BakeInto("out", std::string(kOwnSun) + "mode = 'bounce'", 0.5);
  EXPECT_GT(Brightness(Relit({"--sky", file, "--group", "sun=0"}).At({}).Light()), 1);
  EXPECT_LT(Brightness(Relit({"--sky", file, "--group", "sky=0"}).At({}).Light()), 0.001);
}

TEST(ManifestFiles, AreNoneIfItNestsTooDeep) {
  const auto nested = [](size_t depth) {
    return fmt::format(R"({{"format": 1, "pages": [], "instances": [], "tiles": {}{}}})",
                       std::string(depth, '['), std::string(depth, ']'));
  };
  EXPECT_THAT(FilesOfManifest(nested(2)), testing::ElementsAre("manifest.json"));
  EXPECT_THAT(FilesOfManifest(nested(300'000)), testing::IsEmpty());
}

TEST_F(Relighting, RefusesWhatItCannotDo) {
  BakeInto("plain", "", 1);
  BakeInto("out", kTransfer, 1);
  const auto expect_refusal = [](const Finished& run, const char* words) {
    EXPECT_EQ(run.exit_code, 2);
    EXPECT_THAT(run.messages, testing::HasSubstr(words));
  };
  expect_refusal(Run("relit", {}, "plain"), "--outputs prt");
  expect_refusal(Run("relit", {}, "nowhere"), "not the output folder");
  expect_refusal(Run("out", {}), "another output folder");
  expect_refusal(Run("relit", {"--group", "street=1"}), "It has other, sky, sun");
  expect_refusal(Run("relit", {"--group", "sky=-1"}), "NAME=R,G,B");
  expect_refusal(Run("relit", {"--sun", "30"}), "ELEVATION,AZIMUTH");
  std::filesystem::resize_file(scratch / "out/sky0_0.exr", 20);
  expect_refusal(Run("relit", {"--sky", "1,1,1"}), "sky0_0.exr");
}

TEST_F(Relighting, EveryLayerIsTheSameOnAnyNumberOfThreads) {
  AddPorch();
  const std::string toml =
      "outputs = ['directional', 'sh', 'shadowmask', 'ao', 'prt']\nsky = 'daylight'\nquality = 'preview'";
  BakeInto("one", toml, 0.15, 1);
  BakeInto("three", toml, 0.15, 3);
  const std::vector<std::string> names = FilesOfManifest(ReadFile(scratch / "one/manifest.json"));
  EXPECT_EQ(names.size(), 5 + 7 + 21);
  for (const std::string& name : names) {
    EXPECT_TRUE(ReadFile(scratch / "one" / name) == ReadFile(scratch / "three" / name)) << name;
  }
}

}  // namespace
}  // namespace bakefarm
