#include "coordinator/layers/mask_channels.h"
#include "tests/layers/layered_floor.h"

namespace bakefarm {
namespace {

using Shadowmask = LayeredFloor;

constexpr const char* kMasked = "outputs = ['shadowmask']\n";

TEST_F(Shadowmask, HoldsEachMixedLightsShadowAndNoDirectLight) {
  scene.Add("Roof", Quad({-9, 1, -9}, {9, 0, 0}, {0, 0, 18}), Matte({}));
  BakedLayers out = BakeInto("out", std::string(kMasked) + R"(
    object = [{name = "Roof", receives_lightmap = false}]
    light = [{name = "Sun", type = "sun", intensity = 3, direction = [-1, -1, 0], mode = "mixed", bounce = 0},
             {name = "Lamp", position = [-1, 2, 0], intensity = 9, mode = "mixed"},
             {name = "Panel", type = "rectangle", position = [0, 20, 0], width = 19, intensity = 9, mode = "mixed"}])");
  std::map<std::string, int> channels;
  for (const Json& light : out.baked.manifest["shadowmask"]) channels[light["light"]] = light["channel"];
  ASSERT_EQ(channels.size(), 3);
  for (const Vec3 p : FloorPoints()) {
    EXPECT_EQ(out.At(p).Light(), Rgb{});
    if (std::abs(p.x + 1) > 0.1F) {
      EXPECT_NEAR(out.At(p).Mask(channels["Sun"]), p.x > -1 ? 1 : 0, 1e-5);
    }
    if (std::abs(p.x - 1) > 0.1F) {
      EXPECT_NEAR(out.At(p).Mask(channels["Lamp"]), p.x > 1 ? 1 : 0, 1e-5);
    }
    // The part of the panel beyond the roof's edge.
    const float edge = std::clamp(-19 * p.x, -9.5F, 9.49F);
    const auto part = [&](float x) {
      return FormFactorOf({{x, 20, -9.5F}, {9.5F, 20, -9.5F}, {9.5F, 20, 9.5F}, {x, 20, 9.5F}}, p);
    };
    EXPECT_NEAR(out.At(p).Mask(channels["Panel"]), part(edge) / part(-9.5F), 0.03) << p.x;
  }
}

TEST_F(Shadowmask, WithNoMixedLightTheLightmapStays) {
  scene.AddSun(kPi, {0, -1, 0});
  BakedLayers out = BakeInto("out", kMasked, 0.5);
  EXPECT_EQ(out.baked.manifest["shadowmask"][0]["mixed"], false);
  EXPECT_NEAR(out.At({}).Mask(0), 1, 1e-5);
  EXPECT_NEAR(out.At({}).Light().x, 1, 1e-3);
  EXPECT_THAT(report.notes(), testing::Contains(testing::HasSubstr("No light has mode")));
}

TEST_F(Shadowmask, AMixedSkyIsBakedAndItsSunIsNot) {
  const Scene loaded = Load(std::string(kMasked) + "sky = 'daylight'\nsky_mode = 'mixed'").imported.scene;
  EXPECT_EQ(loaded.sky_shares, LightShares{});
  EXPECT_EQ(loaded.lamps.at(0).shares, (LightShares{0, 1}));
  EXPECT_EQ(loaded.light_names.masked.at(0).name, "sky");
}

TEST_F(Shadowmask, FiveLightsThatMeetAreNamed) {
  std::string toml = kMasked;
  for (const char name : std::string("ABCDE")) {
    toml += fmt::format("[[light]]\nname = '{}'\nintensity = 1\nmode = 'mixed'\n", name);
  }
  for (const char name : std::string("ABCDE")) ExpectRefusal(toml, fmt::format("\"{}\"", name));
}

std::vector<Lamp> WithChannels(std::vector<Lamp> lamps) {
  std::vector<uint32_t> all(lamps.size());
  for (uint32_t i = 0; i < all.size(); ++i) all[i] = i;
  AssignMaskChannels(all, std::vector<std::string>(lamps.size(), "Lamp"), lamps);
  return lamps;
}

// Each meets its eight neighbours, which takes all four channels.
TEST(MaskChannels, DifferAcrossAGridOfLamps) {
  std::vector<Lamp> lamps;
  Rect{{}, {12, 9}}.ForEach(
      [&](Int2 p) { lamps.push_back({.position = Int3{p.x, 0, p.y}.As<double>(), .range_m = 0.8F}); });
  lamps = WithChannels(lamps);
  for (const Lamp& a : lamps) {
    EXPECT_LT(a.mask_channel, 4);
    EXPECT_EQ(std::ranges::count_if(lamps,
                                    [&](const Lamp& b) {
                                      return a.mask_channel == b.mask_channel &&
                                             Length(a.position - b.position) < 1.6;
                                    }),
              1);
  }
  lamps.push_back({.kind = LampKind::kSun});
  for (Lamp& lamp : lamps) lamp.mask_channel = kNone;
  EXPECT_THROW(WithChannels(lamps), InputError);
}

TEST(MaskChannels, SpotsThatPointApartMayShare) {
  std::vector<Lamp> lamps;
  for (int i = 0; i < 6; ++i) {
    Lamp spot{.range_m = 10, .cos_outer = 0.95F, .kind = LampKind::kSpot};
    spot.direction = {};
    spot.direction[i / 2] = i % 2 == 0 ? 1 : -1;
    spot.position = spot.direction.As<double>();
    lamps.push_back(spot);
  }
  EXPECT_NO_THROW(WithChannels(lamps));
}

}  // namespace
}  // namespace bakefarm
