// Worlds that are lit tile by tile.

#include "coordinator/regions/exact_zone.h"
#include "tests/world/worlds.h"

namespace bakefarm {
namespace {

using namespace examples;
using LargeWorld = WorldTest;

TEST(ExactZone, ABeamHoldsWhateverARayToTheSunCanMeet) {
  Random random(1);
  int missed = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    Scene world;
    world.lamps.push_back({.direction = random.Direction(), .intensity = {1, 1, 1}, .kind = LampKind::kSun});
    const std::array lit = {DBox{{-10, -20, -30}, {10, 20, 30}}};
    const ExactZone zone(world, lit, 1);
    const DVec3 start = random.Within({-10, -20, -30}, {10, 20, 30}).As<double>();
    const DVec3 way = world.lamps[0].direction.As<double>() * random.Between(200, 5000);
    EXPECT_TRUE(zone.IsInABeam(DBox{start - way, start - way}.Grown(1e-3))) << trial;
    missed += zone.IsInABeam({start + way, start + way}) ? 0 : 1;
  }
  EXPECT_EQ(missed, 2000) << "nothing beyond the region, as seen from the sun, can shade it";
}

TEST_F(LargeWorld, ASunShadowFromThreeTilesAwayIsExact) {
  SceneBuilder scene;
  scene.Add("floor", Floor(8), Matte({}));
  // A pole 3 m wide, whose far cells would be wider still.
  AddCubes(scene, {-800, 0, 1}, {1, 60, 1}, 3);
  AddCubes(scene, {-800, 0, -24}, {1, 60, 1}, 3);
  const Vec3 sun = Normalize(Vec3{8, -1, 0});
  scene.AddSun(kPi / -sun.y, sun);
  AddBallast(scene);
  const Baked baked = BakeInto("out", scene, "texel_size = 0.25");
  for (const double z : {1.4, 2.5, 3.6}) EXPECT_NEAR(baked.LightAt({0, 0, z}, kUp).x, 0, 1e-3) << z;
  for (const double z : {-6.0, 0.6, 4.4, 7.0}) EXPECT_NEAR(baked.LightAt({0, 0, z}, kUp).x, 1, 1e-3) << z;
}

TEST_F(LargeWorld, AFarWallHidesTheSkyAndBouncesItsLight) {
  for (const float albedo : {0.0F, 0.8F}) {
    SceneBuilder scene;
    scene.Add("floor", Floor(4), Matte({}));
    AddCubes(scene, {300, 0, -3000}, {1, 6, 120}, 50, Rgb::All(albedo));
    AddBallast(scene);
    // A long wall hides (1 - cos of its elevation) / 2. Under a uniform sky, with no ground, it is lit by 1.
    const float hidden = (1 - std::sqrt(0.5F)) / 2;
    const Baked baked = BakeInto(std::to_string(albedo), scene, "texel_size = 0.25\nsky = [1, 1, 1]");
    EXPECT_NEAR(baked.LightAt({}, kUp).x, 1 - hidden * (1 - albedo), 0.004) << albedo;
  }
}

TEST_F(LargeWorld, ABrightLampFarAwayIsNotSwallowedByItsTower) {
  SceneBuilder scene;
  scene.Add("floor", Floor(4), Matte({}));
  AddCubes(scene, {600, 590, 0}, {1, 1, 1}, 2);
  AddCubes(scene, {596, 598, 5}, {1, 1, 1}, 1);
  const Vec3 lamp{598, 595, 3};
  scene.AddLight({{"type", "point"}, {"intensity", kPi * Dot(lamp, lamp) / Normalize(lamp).y}}, lamp);
  AddBallast(scene);
  EXPECT_NEAR(BakeInto("out", scene, "texel_size = 0.5").LightAt({}, kUp).x, 1, 0.002);
}

TEST_F(LargeWorld, ATunnelLongerThanTheExactZoneStaysDark) {
  SceneBuilder scene;
  scene.Add("floor", Floor(2, 0.5), Matte({0.9, 0.9, 0.9}));
  const Geometry ring = Cuboid({0, -1, -7}, {10, 0, 7}) + Cuboid({0, 12, -7}, {10, 13, 7}) +
                        Cuboid({0, 0, -7}, {10, 12, -6}) + Cuboid({0, 0, 6}, {10, 12, 7});
  const uint32_t mesh = scene.AddMesh(ring, Matte({0.9, 0.9, 0.9}));
  for (int x = -400; x < 400; x += 10) {
    scene.AddNode({{"mesh", mesh}, {"translation", {x, 0, 0}}, {"extras", Unmapped()}});
  }
  for (const float x : {-415.0F, 399.0F}) AddCubes(scene, {x, -2, -8}, {1, 1, 1}, 16);
  scene.AddSun(100'000, {0.1, -1, 0.1});
  AddBallast(scene);
  const Baked baked = BakeInto("out", scene, "texel_size = 0.25\nsky = [1000, 1000, 1000]");
  EXPECT_TRUE(std::ranges::all_of(baked.pages.at(0).cells, IsBlack));
}

TEST_F(LargeWorld, TileBordersShowNoJumpAndNeitherThreadsNorMemoryChangeAByte) {
  SceneBuilder scene;
  scene.Add("ground", Quad({0, 0, -20}, {0, 0, 40}, {300, 0, 0}), Matte({0.5, 0.5, 0.5}));
  scene.Add("wall", Cuboid({100, 0, -1}, {150, 15, 1}), Matte({0.5, 0.5, 0.5}));
  AddBallast(scene);
  const std::string toml = "texel_size = 2\nsky = [1, 1, 1]\nquality = \"preview\"\n";
  const Baked baked = BakeInto("out", scene, toml, 3);
  EXPECT_EQ(baked.pages.size(), 2U);
  for (const double z : {-19.0, -8.0, -3.0, 3.3, 5.0, 12.0}) {
    EXPECT_NEAR(baked.LightAt({127.999, 0, z}, kUp).x / baked.LightAt({128.001, 0, z}, kUp).x, 1, 0.01) << z;
  }
  BakeInto("tight", scene, toml + "memory_limit = \"1GiB\"", 1);
  EXPECT_EQ(FilesOf("tight"), FilesOf("out"));
}

TEST_F(LargeWorld, ShadowsThatCrossATileBorderOrRunAlongItShowNoJump) {
  SceneBuilder scene;
  scene.Add("ground", Quad({0, 0, -20}, {0, 0, 40}, {300, 0, 0}), Matte({}));
  // Each cube's shadow ends a little farther on, from just before the border to just after it.
  for (int i = 0; i < 6; ++i) {
    AddCubes(scene, {124.7F + 0.12F * static_cast<float>(i), 5, -18 + 6.1F * static_cast<float>(i)},
             {1, 1, 1}, 3);
  }
  scene.AddSun(4 * kPi, {0, -1, 0});
  AddBallast(scene);
  const Baked baked = BakeInto("out", scene, "texel_size = 1\nsky = [1, 1, 1]\nquality = \"preview\"");
  for (int step = -66; step <= 66; ++step) {
    const double z = 0.3 * step;
    EXPECT_NEAR(baked.LightAt({127.9995, 0, z}, kUp).x / baked.LightAt({128.0005, 0, z}, kUp).x, 1, 0.003)
        << z;
  }
}

}  // namespace
}  // namespace bakefarm
