#include "common/system/files.h"
#include "tests/import/scene_files.h"
#include "tests/support/program.h"

namespace bakefarm {
namespace {

using namespace examples;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Check = SceneFiles;

TEST_F(Check, TheExampleHasNothingToReport) {
  EXPECT_THAT(Found(Load("a.glb", ReadFile(BAKEFARM_SOURCE_DIR "/examples/gallery.glb"))), IsEmpty());
}

TEST_F(Check, AnInsideOutSolidIsFoundButNotARoomAMirrorImageOrACorridor) {
  SceneBuilder scene;
  scene.Add("Ball", Flipped(Sphere(0.5F, 12)), {});
  scene.Add("Room", Flipped(Cuboid({-3, -3, -3}, {3, 3, 3})), {});
  scene.AddNode({{"name", "Mirrored"},
                 {"mesh", scene.AddMesh(Cuboid({1, 1, 1}, {2, 2, 2}), {})},
                 {"scale", {-1, 1, 1}}});
  scene.Add("Corridor", Floor(1, 10) + Flipped(Floor(1, 12)), {});
  scene.Add("Crate", Flipped(Cuboid({5, 0, 0}, {6, 1, 1})), {});
  EXPECT_THAT(Found(Load(scene)), ElementsAre("inside_out Root/Ball", "inside_out Root/Crate"));
}

TEST_F(Check, TwinsAreFoundHoweverTheyAreCutAndTurnedButNotNeighboursBacksOrDecals) {
  for (uint32_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    SceneBuilder scene;
    scene.GetDocument().json["nodes"][0].update(
        Aimed(random.Within(Vec3::All(-50), Vec3::All(50)), random.Direction()));
    scene.Add("Wall", Quad({}, {4, 0, 0}, {0, 3, 0}), {});
    scene.Add("Next", Quad({4, 0, 0}, {4, 0, 0}, {0, 3, 0}), {});
    scene.Add("Back", Flipped(Quad({}, {4, 0, 0}, {0, 3, 0})), {});
    scene.Add("Poster", Quad({1, 1, 0.002F}, {1, 0, 0}, {0, 1, 0}), {});
    scene.Add("Stain", Quad({2, 1, 0}, {1, 0, 0}, {0, 1, 0}), {{"alphaMode", "BLEND"}});
    EXPECT_THAT(Found(Load(scene)), IsEmpty()) << seed;
    scene.Add("Twin", Quad({3, 0, 0}, {0, 3, 0}, {-2, 0, 0}), {});
    const LoadedScene loaded = Load(scene);
    ASSERT_THAT(Found(loaded), ElementsAre("coplanar_twins Root/Wall")) << seed;
    EXPECT_THAT(loaded.report.findings(0).message(), HasSubstr("Root/Twin"));
  }
}

TEST_F(Check, OneDoubledWallIsFoundAmongManySmallFaces) {
  const Geometry wall = Quad({5, 0, 0}, {2, 0, 0}, {0, 2, 0});
  SceneBuilder scene;
  scene.Add("Level",
            {.positions = (Geometry{Sphere(1, 250).positions} + Geometry{(wall + wall).positions}).positions},
            {});
  EXPECT_THAT(Found(Load(scene)), ElementsAre("coplanar_twins Root/Level"));
}

TEST_F(Check, LightmapUvsThatNoBakeCouldUseAreFound) {
  SceneBuilder scene;
  const auto add = [&](const char* name, float height, float scale, Vec2 shift) {
    Geometry pair = Floor(1, height) + Floor(1, height + 1);
    pair.lightmap_uvs = pair.uvs;
    for (size_t t = 0; t < 4; ++t) {
      for (Vec2& uv : pair.lightmap_uvs[t]) uv = uv * scale + (t < 2 ? Vec2{} : shift);
    }
    scene.Add(name, pair, {});
  };
  add("Sound", 0, 0.45F, {0.5F, 0});
  add("Stacked", 2, 0.45F, {0.05F, 0});
  add("Tiled", 4, 3, {4, 0});
  add("Collapsed", 6, 0, {});
  EXPECT_THAT(Found(Load(scene)), ElementsAre("unusable_uvs Root/Stacked", "unusable_uvs Root/Tiled",
                                              "unusable_uvs Root/Collapsed"));
  settings.set_lightmap_uvs(v1::UVS_UNWRAP);
  EXPECT_THAT(Found(Load(scene)), IsEmpty());
}

TEST_F(Check, ARoomInCentimetresIsFoundButNotATowerOnAWidePlain) {
  SceneBuilder room;
  room.Add("Wardrobe", Cuboid({}, {120, 210, 60}), {});
  EXPECT_THAT(Found(Load(room)), ElementsAre("centimetres Root/Wardrobe"));
  room.Add("Plain", Floor(2000, -1), {});
  for (const float x : {-10.0F, -20.0F, -30.0F}) room.Add("Hut", Cuboid({x, 0, 0}, {x + 4, 3, 4}), {});
  EXPECT_THAT(Found(Load(room)), IsEmpty());
}

TEST_F(Check, BlendersLumensAreFoundBesideAnEmitterButNotItsWatts) {
  const auto found_with = [&](double per_watt) {
    SceneBuilder scene;
    scene.GetDocument().json["asset"]["generator"] = "Khronos glTF Blender I/O v3.4.50";
    scene.Add("Panel", Floor(1), Glowing({1, 1, 1}));
    scene.AddLight(
        {{"name", "Bulb"}, {"type", "point"}, {"intensity", 60 * per_watt / (4 * std::numbers::pi)}},
        {0, 1, 0});
    return Found(Load(scene));
  };
  EXPECT_THAT(found_with(683), ElementsAre("blender_units Bulb"));
  EXPECT_THAT(found_with(1), IsEmpty());
}

TEST_F(Check, FindingsOfOneKindAreCapped) {
  SceneBuilder scene;
  const uint32_t mesh = scene.AddMesh(Floor(1), {});
  for (int i = 0; i < 100; ++i) scene.AddNode({{"mesh", mesh}});
  const std::vector<std::string> found = Found(Load(scene));
  EXPECT_EQ(found.size(), Findings::kMostOfAKind + 1U);
  EXPECT_EQ(found.back(), "coplanar_twins ");
}

std::string WallWithMissing(const Json::json_pointer& texture) {
  Json json = Json::parse(
      R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"name": "Wall", "mesh": 0}],
      "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
      "accessors": [{"componentType": 5126, "type": "VEC3", "count": 3}],
      "textures": [{"source": 0}], "images": [{"uri": "gone%E9.png"}]})");
  json["materials"][0][texture]["index"] = 0;
  return json.dump();
}

TEST_F(Check, AMissingTextureEndsABakeOnlyIfItBearsOnLight) {
  const LoadedScene loaded = Load("a.gltf", WallWithMissing(Json::json_pointer("/normalTexture")));
  EXPECT_THAT(Found(loaded), ElementsAre("missing_texture Wall"));
  const LoadedScene written = Load("out/a.glb", gltf::EncodeGlb(loaded.files[0].document));
  EXPECT_THAT(Found(written), IsEmpty());
  EXPECT_FALSE(written.files[0].document.json["materials"][0].contains("normalTexture"));

  Put("b.gltf", WallWithMissing(Json::json_pointer("/pbrMetallicRoughness/baseColorTexture")));
  const Finished refused = Program({"check", scratch / "b.gltf"}).Wait();
  EXPECT_EQ(refused.exit_code, 2);
  EXPECT_THAT(refused.messages, HasSubstr("Warning: Wall: a texture names"));
}

TEST_F(Check, TheCommandAndABakesSummarySayTheSame) {
  SceneBuilder scene;
  scene.Add("Crate", Flipped(Cuboid({}, {1, 1, 1})), {});
  scene.Save(scratch / "a.glb");
  for (const Finished& run :
       {Program({"check", scratch / "a.glb"}).Wait(),
        Program({"bake", scratch / "a.glb", "-o", scratch / "out", "--texel-size", "0.5"}).Wait()}) {
    EXPECT_EQ(run.exit_code, 0);
    EXPECT_THAT(run.messages, HasSubstr("Warning: Root/Crate: is inside out"));
    EXPECT_THAT(run.messages, HasSubstr("white sky"));
  }
  EXPECT_EQ(Program({"check", scratch / "a.glb", "--strict"}).Wait().exit_code, 2);
}

}  // namespace
}  // namespace bakefarm
