// Baking an edited scene into the folder of an earlier bake.

#include <gmock/gmock.h>

#include "common/image/image_codec.h"
#include "coordinator/rebake/receipt.h"
#include "tests/world/worlds.h"

namespace bakefarm {
namespace {

using namespace examples;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

constexpr Rgb kGrey = Rgb::All(0.5F);
constexpr Vec3 kSunward{0.3F, -1, 0.2F};

class Rebake : public WorldTest {
 protected:
  // Slabs of 8 m along the x axis, every 16 m.
  static SceneBuilder Street(int slabs, float first_x = 0) {
    SceneBuilder scene;
    const uint32_t mesh = scene.AddMesh(Floor(4), Matte(kGrey));
    for (int i = 0; i < slabs; ++i) {
      scene.AddNode(
          {{"name", fmt::format("slab {}", i)}, {"mesh", mesh}, {"translation", {first_x + 16.0 * i, 0, 0}}});
    }
    return scene;
  }
  static void AddCrate(SceneBuilder& scene, Vec3 at) {
    scene.AddNode({{"name", "crate"},
                   {"mesh", scene.AddMesh(Cuboid({-1, 0, -1}, {1, 2, 1}), Matte(kGrey))},
                   {"translation", ToJson(at)}});
  }
  static SceneBuilder StreetWithCrate(Vec3 at) {
    SceneBuilder scene = Street(30);
    AddCrate(scene, at);
    scene.AddSun(3, kSunward);
    return scene;
  }

  // The mean over a few texels, as each has noise.
  static float LightNear(const Baked& baked, DVec3 point) {
    float sum = 0;
    for (const DVec3 step : {DVec3{-0.3, 0, -0.3}, {0.3, 0, -0.3}, {-0.3, 0, 0.3}, {0.3, 0, 0.3}}) {
      sum += Brightness(baked.LightAt(point + step, kUp)) / 4;
    }
    return sum;
  }
  static void ExpectAlike(const Baked& rebaked, const Baked& fresh, const std::vector<DVec3>& points,
                          double tolerance = 0.02) {
    for (const DVec3 p : points) {
      EXPECT_NEAR(LightNear(rebaked, p), LightNear(fresh, p), tolerance * LightNear(fresh, p))
          << p.x << ", " << p.z;
    }
  }
  static double ShareReused(const Baked& baked) {
    for (const std::string& note : baked.report.notes()) {
      if (const size_t at = note.find("the light of "); at != std::string::npos) {
        return std::stod(note.substr(at + 13)) / 100;
      }
    }
    return 0;
  }

  const std::string day = "texel_size = 0.5\nsky = [1, 1, 1]\n";
};

TEST_F(Rebake, AnUnchangedSceneComputesNothingAndMendsDeletedFiles) {
  BakeInto("out", StreetWithCrate({}), day);
  const auto files = FilesOf("out");
  const auto written = std::filesystem::last_write_time(scratch / "out/lightmap_0.exr");
  EXPECT_EQ(ShareReused(BakeInto("out", StreetWithCrate({}), day)), 1);
  EXPECT_EQ(tasks_computed, 0U);
  EXPECT_EQ(std::filesystem::last_write_time(scratch / "out/lightmap_0.exr"), written);
  std::filesystem::remove(scratch / "out/lightmap_0.exr");
  WriteFile(scratch / "out/preview.png", "spoilt");
  BakeInto("out", StreetWithCrate({}), day);
  EXPECT_EQ(FilesOf("out"), files);
}

TEST_F(Rebake, AnUnchangedRerunSkipsTheImportButNoticesEveryChange) {
  const auto is_skipped = [&](const std::string& more = "") {
    const Baked baked = BakeInto("out", StreetWithCrate({}), "texel_size = 2\nsky = 'sky.exr'\n" + more);
    return testing::Matches(Contains(HasSubstr("Nothing has changed")))(baked.report.notes());
  };
  const auto write_sky = [&](float level) {
    WriteFile(scratch / "sky.exr", EncodeHalfExr(Image(Int2{8, 4}, Rgb::All(level)), 1));
  };
  const auto spoil = [&](const std::string& name) {
    std::string bytes = ReadFile(scratch / "out" / name);
    ++bytes[bytes.size() / 2];
    WriteFile(scratch / "out" / name, bytes);
  };
  write_sky(1);
  EXPECT_FALSE(is_skipped());
  EXPECT_TRUE(is_skipped());
  const auto files = FilesOf("out");
  for (const char* name : {"lightmap_0.exr", "scene.glb", "checkpoint/finished-bake", "checkpoint/receipt"}) {
    spoil(name);
    EXPECT_FALSE(is_skipped()) << name;
    EXPECT_EQ(FilesOf("out"), files) << name;
  }
  write_sky(2);
  EXPECT_FALSE(is_skipped());
  EXPECT_NE(FilesOf("out"), files);
  EXPECT_TRUE(is_skipped());
  EXPECT_FALSE(is_skipped("seed = 1"));
}

TEST_F(Rebake, AReceiptLapsesWhenAFileThatWasMissingAppears) {
  std::filesystem::create_directories(scratch / "out/checkpoint");
  DiskFiles files(scratch / "scene.glb");
  Receipt receipt(files, {scratch / "scene.glb"}, {}, scratch / "out");
  EXPECT_THROW(receipt.LocateAny({scratch / "wood.png"}), MissingFile);
  receipt.Save({});
  EXPECT_TRUE(receipt.ReportIfUnchanged());
  WriteFile(scratch / "wood.png", "");
  EXPECT_FALSE(receipt.ReportIfUnchanged());
}

TEST_F(Rebake, NewNamesAndANewOrderChangeNoLight) {
  BakeInto("out", StreetWithCrate({}), day);
  const auto files = FilesOf("out");
  SceneBuilder scene;
  AddCrate(scene, {});
  for (int i = 29; i >= 0; --i) {
    scene.AddNode({{"mesh", scene.AddMesh(Floor(4), Matte(kGrey))}, {"translation", {16 * i, 0, 0}}});
  }
  scene.AddSun(3, kSunward);
  const Baked baked = BakeInto("out", scene, day);
  EXPECT_EQ(ShareReused(baked), 1);
  EXPECT_EQ(FilesOf("out")["lightmap_0.exr"], files.at("lightmap_0.exr"));
  EXPECT_LT(LightNear(baked, {1.5, 0, 0.5}), 0.9 * LightNear(baked, {64, 0, 0}));
}

TEST_F(Rebake, AMovedCrateTakesItsShadowAlongAndFarPagesKeepTheirBytes) {
  BakeInto("out", StreetWithCrate({}), day);
  const auto before = FilesOf("out");
  const Baked rebaked = BakeInto("out", StreetWithCrate({32, 0, 0}), day);
  EXPECT_GT(ShareReused(rebaked), 0.8);
  EXPECT_NE(FilesOf("out")["preview.png"], before.at("preview.png"));
  for (const char* page : {"lightmap_1.exr", "lightmap_2.exr"}) {
    EXPECT_EQ(FilesOf("out")[page], before.at(page));
  }
  ExpectAlike(rebaked, BakeInto("fresh", StreetWithCrate({32, 0, 0}), day),
              {{0, 0, 0}, {1.5, 0, 0.5}, {16, 0, 0}, {33.8, 0, 0.5}, {30, 0, 0}, {32, 2, 0}});
}

TEST_F(Rebake, FreshIgnoresTheEarlierBake) {
  BakeInto("out", StreetWithCrate({}), day);
  EXPECT_THAT(BakeInto("out", StreetWithCrate({300, 0, 0}), day + "fresh = true").report.notes(),
              Not(Contains(HasSubstr("Reused"))));
  BakeInto("other", StreetWithCrate({300, 0, 0}), day);
  EXPECT_EQ(FilesOf("out"), FilesOf("other"));
}

TEST_F(Rebake, ACrateThatWandersThroughTilesLeavesNothingBehind) {
  const std::string toml = day + "quality = \"preview\"";
  Random random(1);
  for (int edit = 0; edit < 20; ++edit) {
    BakeInto("out", StreetWithCrate({16.0F * static_cast<float>(random.Below(30)), 0, random.Between(-2, 2)}),
             toml);
  }
  const Baked rebaked = BakeInto("out", StreetWithCrate({}), toml);
  EXPECT_GT(ShareReused(rebaked), 0.8);
  EXPECT_LE(rebaked.pages.size(), 4U);
  std::vector<DVec3> points;
  for (int slab = 1; slab < 30; ++slab) {
    points.insert(points.end(), {{16.0 * slab, 0, -1}, {16.0 * slab + 1.5, 0, 1}});
  }
  ExpectAlike(rebaked, BakeInto("fresh", StreetWithCrate({}), toml), points);
}

TEST_F(Rebake, ChangesThatAreEachTooSmallToTraceAddUp) {
  const auto with_lamps = [](int count) {
    SceneBuilder scene = Street(3);
    for (int i = 0; i < count; ++i) {
      scene.AddLight({{"type", "point"}, {"intensity", 12}}, {0, 20, 0.01F * static_cast<float>(i)});
    }
    return scene;
  };
  BakeInto("out", with_lamps(0), day);
  EXPECT_EQ(ShareReused(BakeInto("out", with_lamps(1), day)), 1);
  for (int count = 2; count < 8; ++count) BakeInto("out", with_lamps(count), day);
  EXPECT_NEAR(LightNear(BakeInto("out", with_lamps(8), day), {}), 1 + 8 * 12 / (400 * kPi), 0.02);
}

TEST_F(Rebake, AMovedLampLightsItsNewPlaceOnly) {
  const auto with_lamp = [](float x) {
    SceneBuilder scene = Street(60);
    scene.AddLight({{"type", "point"}, {"intensity", 9 * kPi}}, {x, 3, 0});
    return scene;
  };
  const std::string night = "texel_size = 0.25\nsky = [0.01, 0.01, 0.01]";
  BakeInto("out", with_lamp(0), night);
  const Baked rebaked = BakeInto("out", with_lamp(320), night);
  EXPECT_GT(ShareReused(rebaked), 0.4);
  EXPECT_NEAR(rebaked.LightAt({320, 0, 0}, kUp).x, 1.01, 0.01);
  for (const double x : {0, 16, 32}) EXPECT_NEAR(rebaked.LightAt({x, 0, 0}, kUp).x, 0.01, 2e-4) << x;
}

TEST_F(Rebake, WhatCastsNoShadowAndCoarserLevelsFollowAnEditToo) {
  const auto under_lamp = [](float candela) {
    SceneBuilder scene = Street(40, 100);
    const auto add = [&](float height, Json node) {
      node["mesh"] = scene.AddMesh(Floor(1, height), Matte({}));
      return scene.AddNode(std::move(node));
    };
    add(2, {{"name", "ghost"}, {"extras", {{"bakefarm_casts_shadows", false}}}});
    add(0, {{"name", "rock_LOD0"}});
    add(1, {{"name", "rock_LOD1"}});
    scene.AddLight({{"type", "point"}, {"intensity", candela}}, {0, 6, 0});
    return scene;
  };
  BakeInto("out", under_lamp(1), day);
  const Baked rebaked = BakeInto("out", under_lamp(100), day);
  EXPECT_GT(ShareReused(rebaked), 0.9);
  for (const double y : {0, 1, 2}) {
    EXPECT_NEAR(rebaked.LightAt({0, y, 0}, kUp).x, 1 + 100 / (kPi * Square(6 - y)), 0.03) << y;
  }
}

TEST_F(Rebake, AShadeRoundALampDarkensTheStreet) {
  const auto lamp = [](bool shaded) {
    SceneBuilder scene = Street(30);
    scene.AddLight({{"type", "point"}, {"intensity", 9 * kPi}}, {0, 3, 0});
    if (shaded) scene.Add("shade", Cuboid({-0.2, 2.8, -0.2}, {0.2, 3.2, 0.2}), Matte({}));
    return scene;
  };
  BakeInto("out", lamp(false), day);
  const Baked rebaked = BakeInto("out", lamp(true), day);
  EXPECT_GT(ShareReused(rebaked), 0.7);
  EXPECT_NEAR(rebaked.LightAt({}, kUp).x, 1, 0.02);
}

TEST_F(Rebake, TwoNewRoofsOverOneAnotherStillCastAShadow) {
  const auto yard = [](bool roofed) {
    SceneBuilder scene = Street(30);
    // The upper is the larger, so no sun reaches the lower, and the upper's rim shades nothing.
    if (roofed) scene.Add("upper", Floor(6, 60), Matte({}));
    if (roofed) scene.Add("lower", Floor(5, 59), Matte({}));
    scene.AddSun(kPi, {0, -1, 0});
    return scene;
  };
  BakeInto("out", yard(false), day);
  const Baked rebaked = BakeInto("out", yard(true), day);
  EXPECT_GT(ShareReused(rebaked), 0.5);
  EXPECT_NEAR(rebaked.LightAt({}, kUp).x, 1, 0.03);
}

TEST_F(Rebake, ADoorLetsLightRoundACornerAndShutsItOutAgain) {
  const auto house = [](bool shut) {
    SceneBuilder scene = Street(20, 60);
    const Json plaster = Matte(Rgb::All(0.7F), {{"doubleSided", true}});
    scene.Add("hall", Quad({0, 0, 0}, {0, 0, 4}, {8, 0, 0}), plaster);
    scene.Add("back room", Quad({0, 0, 4}, {0, 0, 4}, {8, 0, 0}), plaster);
    const Geometry walls = Quad({0, 3, 0}, {8, 0, 0}, {0, 0, 8}) + Quad({0, 0, 8}, {0, 3, 0}, {8, 0, 0}) +
                           Quad({0, 0, 0}, {0, 3, 0}, {0, 0, 8}) + Quad({8, 0, 0}, {0, 0, 8}, {0, 3, 0}) +
                           Quad({2, 0, 0}, {6, 0, 0}, {0, 3, 0}) + Quad({0, 0, 4}, {0, 3, 0}, {6, 0, 0});
    scene.Add("walls", walls, plaster);
    if (shut) scene.Add("door", Quad({0, 0, 0}, {2, 0, 0}, {0, 3, 0}), plaster);
    return scene;
  };
  const std::vector<DVec3> inside = {{1, 0, 1}, {7, 0, 2}, {7, 0, 7}, {1, 0, 7}};
  BakeInto("out", house(true), day);
  const Baked opened = BakeInto("out", house(false), day);
  EXPECT_GT(ShareReused(opened), 0.7);
  ExpectAlike(opened, BakeInto("fresh", house(false), day), inside, 0.1);
  const Baked shut = BakeInto("out", house(true), day);
  for (const DVec3 p : inside) EXPECT_EQ(LightNear(shut, p), 0);
}

TEST_F(Rebake, AFaceThatAnEditUncoversGetsTexels) {
  const auto statue = [](bool boxed) {
    SceneBuilder scene = Street(10);
    scene.Add("table", Floor(2, 1), Matte(kGrey));
    scene.Add("coaster", Cuboid({-0.3, 1, -0.3}, {0.3, 1.6, 0.3}), Matte({}));
    if (boxed) scene.Add("box", Cuboid({-3, 0.5, -3}, {3, 2, 3}), Matte(kGrey));
    return scene;
  };
  const std::string toml = "texel_size = 0.2\nsky = [1, 1, 1]";
  EXPECT_GT(BakeInto("out", statue(true), toml).report.buried_charts(), 1U);
  const Baked rebaked = BakeInto("out", statue(false), toml);
  EXPECT_GT(ShareReused(rebaked), 0.5);
  EXPECT_LT(rebaked.LightAt({0.45, 1, 0}, kUp).x, 0.85);
  EXPECT_NEAR(rebaked.LightAt({1.9, 1, 1.9}, kUp).x, 1, 0.02);
}

TEST_F(Rebake, ATowersShadowMovesThreeTilesAway) {
  const auto with_tower = [](float z) {
    SceneBuilder scene = Street(2);
    scene.Add("far slab", Quad({0, 0, 900}, {0, 0, 30}, {30, 0, 0}), Matte(kGrey));
    AddCubes(scene, {-800, 60, z}, {1, 3, 1}, 30);
    const Vec3 sun = Normalize(Vec3{8, -1, 0});
    scene.AddSun(kPi / -sun.y, sun);
    AddBallast(scene);
    return scene;
  };
  const std::string toml = "texel_size = 0.5";
  EXPECT_NEAR(BakeInto("out", with_tower(-15), toml).LightAt({}, kUp).x, 0, 1e-3);
  const Baked rebaked = BakeInto("out", with_tower(0), toml);
  EXPECT_GT(ShareReused(rebaked), 0.5);
  EXPECT_NEAR(rebaked.LightAt({16, 0, -2}, kUp).x, 1, 1e-3);
  EXPECT_NEAR(rebaked.LightAt({16, 0, 2}, kUp).x, 0, 1e-3);
}

}  // namespace
}  // namespace bakefarm
