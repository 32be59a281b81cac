// What a whole bake does with layouts, skies and the scene that it writes back.

#include <gtest/gtest.h>

#include "tests/support/baked.h"
#include "tests/support/scratch.h"

namespace bakefarm {
namespace {

using namespace examples;

size_t TexelCount(const Baked& baked) {
  size_t count = 0;
  for (const Image& page : baked.pages) count += page.cells.size();
  return count;
}

TEST(Bake, ASurfaceLargerThanAPageBecomesChildNodesWithNothingLost) {
  SceneBuilder scene;
  Geometry floor = Floor(10);
  floor.normals.assign(2, {kUp, kUp, kUp});
  const uint32_t node = scene.Add("Floor", floor, Matte({}));
  scene.AddLight({{"type", "point"}, {"intensity", 100}}, {0, 5, 0});
  const Baked baked = Baked::From(scene, "texel_size = 0.1\npage_size = 128");

  EXPECT_GT(baked.pages.size(), 2U);
  for (const Image& page : baked.pages) {
    EXPECT_LE(std::max(page.Size().x, page.Size().y), 128);
    EXPECT_EQ(page.Size().x % 4 + page.Size().y % 4, 0);
  }
  EXPECT_EQ(baked.scene_json["nodes"][node]["children"].size(), baked.manifest["instances"].size());
  double area = 0;
  for (const Baked::Face& face : baked.faces) area += Area(face.corners);
  EXPECT_NEAR(area, 400, 1e-3);
  Random random(1);
  for (int i = 0; i < 500; ++i) {
    const Vec3 p = random.Within({-10, 0, -10}, {10, 0, 10});
    EXPECT_NEAR(baked.LightAt(p.As<double>(), kUp).x * kPi / (500 / std::pow(Length(p - kUp * 5), 3.0F)), 1,
                0.01);
  }
}

TEST(Bake, InstancesShareAMeshUnlessTheirScalesDiffer) {
  SceneBuilder scene;
  const uint32_t mesh = scene.AddMesh(Cuboid({}, {1, 1, 1}), {});
  float x = 0;
  for (const float scale : {1.0F, 1.02F, -1.0F, 3.0F}) {
    scene.AddNode({{"mesh", mesh},
                   {"scale", {scale, scale, scale}},
                   {"translation", {x += 5, 0, 0}},
                   {"extras", {{"note", "kept"}}}});
  }
  const Json nodes = Baked::From(scene, "texel_size = 0.1").scene_json["nodes"];
  EXPECT_EQ(nodes[1]["mesh"], nodes[2]["mesh"]);
  EXPECT_EQ(nodes[1]["mesh"], nodes[3]["mesh"]);
  EXPECT_NE(nodes[1]["mesh"], nodes[4]["mesh"]);
  EXPECT_EQ(nodes[4]["extras"]["note"], "kept");
}

TEST(Bake, BuriedFacesCostNextToNothing) {
  SceneBuilder open;
  open.Add("ground", Floor(3), {});
  open.Add("crate", Cuboid({-2, 0, -2}, {2, 2, 2}), {});
  SceneBuilder stuffed = open;
  stuffed.Add("hidden", Cuboid({-1.9F, 0.1F, -1.9F}, {1.9F, 1.9F, 1.9F}), {});
  const Baked plain = Baked::From(open, "texel_size = 0.05");
  const Baked with_hidden = Baked::From(stuffed, "texel_size = 0.05");
  EXPECT_EQ(plain.report.buried_charts(), 1U);  // The crate's underside.
  EXPECT_EQ(with_hidden.report.buried_charts(), 7U);
  EXPECT_LT(static_cast<double>(TexelCount(with_hidden)), 1.05 * static_cast<double>(TexelCount(plain)));
}

TEST(Bake, ALampLitFloorInAnInsideOutRoomIsNotBuried) {
  SceneBuilder scene;
  scene.Add("floor", Floor(2), Matte({}));
  scene.Add("shell", Cuboid({-2.5F, -1, -2.5F}, {2.5F, 3, 2.5F}), Matte({}));
  scene.AddLight({{"type", "point"}, {"intensity", kPi}}, kUp);
  EXPECT_NEAR(Baked::From(scene, "texel_size = 0.05").LightAt({}, kUp).x, 1, 0.01);
}

TEST(Bake, ADecalLeavesNoDarkHalo) {
  SceneBuilder scene;
  scene.Add("floor", Floor(2), Matte({}));
  scene.Add("decal", Floor(0.53F, 0.0005F), Matte({}));
  const Baked baked = Baked::From(scene, "texel_size = 0.1");
  for (const DVec3 point : {DVec3{0.54, 0, 0.1}, DVec3{-0.2, 0, -0.54}, DVec3{0.54, 0, 0.54}}) {
    EXPECT_NEAR(baked.LightAt(point, kUp).x, 1, 0.03);
  }
}

TEST(Bake, ACrateJustOffTheFloorLeavesNoBlackOutline) {
  SceneBuilder scene;
  scene.Add("floor", Floor(2), Matte({}));
  scene.Add("crate", Cuboid({-0.53F, 0.001F, -0.53F}, {0.53F, 1, 0.53F}), Matte({}, {{"doubleSided", true}}));
  // The crate hides less than half of the sky.
  EXPECT_GT(Baked::From(scene, "texel_size = 0.1").LightAt({0.62, 0, 0}, kUp).x, 0.5F);
}

TEST(Bake, TheFineWiresOfALargeMaskStillCastShadow) {
  ByteImage wires(Int2{4096, 4});
  wires.rect.ForEach([&](Int2 p) { wires[p][3] = p.x % 4 == 0 ? 255 : 0; });
  SceneBuilder scene;
  scene.Add("floor", Floor(0.2F), Matte({}));
  scene.Add("fence", Floor(4, 0.1F),
            Matte({}, {{"alphaMode", "MASK"},
                       {"pbrMetallicRoughness", {{"baseColorTexture", scene.AddTexture(wires)}}}}));
  EXPECT_NEAR(Baked::From(scene, "texel_size = 0.05").LightAt({}, kUp).x, 0.75, 0.02);
}

TEST(Bake, AClosedWhiteRoomEndsAndIsPointedOut) {
  SceneBuilder scene;
  scene.Add("room", Flipped(Cuboid({}, {4, 4, 4})), {});
  scene.AddLight({{"type", "point"}, {"intensity", 1}}, {2, 2, 2});
  const auto notes = Baked::From(scene, "texel_size = 0.5").report.notes();
  ASSERT_EQ(notes.size(), 1);
  EXPECT_TRUE(notes[0].starts_with("A closed room reflects all of its light"));
}

TEST(Bake, SoundAuthoredUvsAreKeptAndTexturesThatUsedThemStillWork) {
  SceneBuilder scene;
  Geometry floor = Floor(2);
  floor.lightmap_uvs = floor.uvs;
  Json occlusion = scene.AddTexture(ByteImage(Int2{2, 2}));
  occlusion["texCoord"] = 1;
  scene.Add("floor", floor, Matte({}, {{"occlusionTexture", occlusion}}));
  scene.AddLight({{"type", "point"}, {"intensity", 4 * kPi}}, {1, 2, -1});
  const Baked baked = Baked::From(scene, "texel_size = 0.1");

  ASSERT_EQ(baked.report.notes_size(), 1);
  EXPECT_EQ(baked.report.notes(0), "Kept the TEXCOORD_1 of \"mesh 0\".");
  EXPECT_EQ(baked.faces[0].texels, (Corners<Vec2>{{{1, 1}, {41, 1}, {41, 41}}}));
  EXPECT_NEAR(baked.LightAt({1, 0, -1}, kUp).x, 1, 0.01);
  EXPECT_EQ(baked.scene_json["materials"][0]["occlusionTexture"]["texCoord"], 2);
  EXPECT_TRUE(baked.scene_json["meshes"][0]["primitives"][0]["attributes"].contains("TEXCOORD_2"));
}

TEST(Bake, AnimatedNodesAreKeptButNeitherBakedNorCastingShadows) {
  SceneBuilder scene;
  const uint32_t mesh = scene.AddMesh(Floor(1), {});
  scene.AddNode({{"mesh", mesh}});
  const uint32_t lift = scene.AddNode({{"mesh", mesh}, {"translation", {0, 0.1, 0}}});
  scene.GetDocument().json["animations"][0]["channels"][0]["target"] = {{"node", lift},
                                                                        {"path", "translation"}};
  const Baked baked = Baked::From(scene, "texel_size = 0.1");
  EXPECT_EQ(baked.manifest["instances"].size(), 1U);
  EXPECT_NEAR(baked.LightAt({}, kUp).x, 1, 1e-3);
  EXPECT_TRUE(baked.scene_json["nodes"][lift].contains("mesh"));
}

TEST(Bake, ASceneWithNothingStaticSucceedsWithNoPages) {
  const Baked baked = Baked::From(SceneBuilder(), "");
  EXPECT_TRUE(baked.pages.empty());
  EXPECT_EQ(baked.scene_json["nodes"][0]["name"], "Root");
}

TEST(Bake, AnImageSkyLightsEachFaceFromItsOwnDirection) {
  const Scratch scratch;
  Image sky(Int2{64, 32});
  // Red above, green toward +X and blue toward +Z.
  sky.rect.ForEach([&](Int2 p) {
    sky[p] = {p.y < 16 ? 2.0F : 0, p.x >= 16 && p.x < 48 ? 4.0F : 0, p.x >= 32 ? 8.0F : 0};
  });
  WriteFile(scratch / "sky.exr", EncodeHalfExr(sky));
  SceneBuilder scene;
  scene.Add("cube", Cuboid({-1, -1, -1}, {1, 1, 1}), Matte({}));
  const Baked baked =
      Baked::From(scene, fmt::format("sky = '{}'\ntexel_size = 0.1", (scratch / "sky.exr").string()));
  for (const Vec3 normal : {kUp, -kUp, Vec3{1, 0, 0}, Vec3{-1, 0, 0}, Vec3{0, 0, 1}, Vec3{0, 0, -1}}) {
    const Rgb expected = Rgb{1 + normal.y, 2 + 2 * normal.x, 4 + 4 * normal.z};
    EXPECT_LT(Length(baked.LightAt(normal.As<double>(), normal) - expected), 0.02F * Length(expected));
  }
}

TEST(Bake, MaxTexelsIsFilledButNeverExceeded) {
  SceneBuilder scene;
  Random random(2);
  for (int i = 0; i < 40; ++i) {
    const Vec3 corner = random.Within({}, {30, 30, 30});
    scene.Add("crate", Cuboid(corner, corner + Vec3{1, 2, 0.5F}), Matte({}));
  }
  const size_t texels = TexelCount(Baked::From(scene, "max_texels = 10_000"));
  EXPECT_LE(texels, 10'000U);
  EXPECT_GT(texels, 6'000U);
  EXPECT_THROW(Baked::From(scene, "max_texels = 100"), InputError);
}

}  // namespace
}  // namespace bakefarm
