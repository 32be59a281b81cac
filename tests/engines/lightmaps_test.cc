// Each export is decoded with its engine's own formula.

#include <gmock/gmock.h>

#include "tests/engines/exported_bake.h"
#include "tests/formats/decoders.h"

namespace bakefarm {
namespace {

using gltf::Json;
using testing::HasSubstr;

constexpr Vec3 kNegatedX{-1, 1, 1};

// On open ground, the light must rise as the normal turns toward the sun, and not as it turns aside.
void ExpectLeansToTheSun(const std::function<float(Vec3)>& light_at) {
  const Vec3 toward = Normalize(Vec3{kToSun.x, 0, kToSun.z}) * 0.3F;
  const Vec3 aside = Cross(toward, kUp);
  const auto slope = [&](Vec3 step) {
    return light_at(Normalize(kUp + step)) - light_at(Normalize(kUp - step));
  };
  const float true_slope = Dot(Normalize(kUp + toward) - Normalize(kUp - toward), kToSun);
  EXPECT_GT(slope(toward), 0.4F * true_slope);
  EXPECT_LT(slope(toward), 1.1F * true_slope);
  EXPECT_NEAR(slope(aside), 0, 0.1F * true_slope);
}

bool IsOpenGround(const FacePoint& point) { return point.position.y == 0 && point.position.x > 1.5; }

examples::SceneBuilder YardWithMixedSun() {
  examples::SceneBuilder scene = SunnyYard();
  scene.GetDocument().json["nodes"].back()["extras"] = {{"bakefarm", {{"mode", "mixed"}}}};
  return scene;
}

class UnityExport : public ExportedBake {
 protected:
  // Gives each face its page's files, and its UV there with row 0 at v = 0 again.
  void ForEachUnityPoint(const std::function<void(const FacePoint&, const Json&, Vec2)>& visit) const {
    const Json data = Json::parse(File("bakefarm_unity.json"));
    const Json manifest = Json::parse(ReadFile(Path("out/manifest.json")));
    ForEachFacePoint(SceneFile(), [&](const FacePoint& point) {
      const auto listed = std::ranges::find_if(
          manifest["instances"], [&](const Json& entry) { return entry["node"] == point.node; });
      const Json& instance = *std::ranges::find_if(
          data["instances"], [&](const Json& entry) { return entry["path"] == (*listed)["id"]; });
      const auto [sx, sy, ox, oy] = instance["scaleOffset"].get<std::array<float, 4>>();
      const Vec2 uv = Vec2{point.uv.x, 1 - point.uv.y} * Vec2{sx, sy} + Vec2{ox, oy};
      visit(point, data["pages"][instance["lightmapIndex"].get<size_t>()], {uv.x, 1 - uv.y});
    });
  }
};

TEST_F(UnityExport, DecodesToTheLightmapAndLeansToTheSun) {
  for (const char* layer : {"directional", "sh"}) {
    BakeScene(SunnyYard(), {"--outputs", layer});
    Export("unity", {"--exposure", "3"});
    const Baked baked(Path("out"));
    ASSERT_GT(baked.pages.size(), 1);
    int open_points = 0;
    ForEachUnityPoint([&](const FacePoint& point, const Json& page, Vec2 uv) {
      const Rgb color = ReadAtUv(DecodeLinearImage(File(page["color"])), uv) / 3;
      const Vec3 direction = ReadAtUv(ChannelsOf(File(page["direction"])), uv);
      const float w = ReadAtUv(ChannelsOf(File(page["direction"]), 3), uv).x;
      const auto light_at = [&](Vec3 n) {
        return color * (Dot(n * kNegatedX, direction - Vec3::All(0.5F)) + 0.5F) / std::max(1e-4F, w);
      };
      ExpectLight(light_at(point.normal), baked.LightAt(point.position, point.normal), 0.006F);
      if (!IsOpenGround(point)) return;
      ++open_points;
      ExpectLeansToTheSun([&](Vec3 n) { return light_at(n).x; });
    });
    EXPECT_GT(open_points, 0);
  }
  const Json lights = Json::parse(File("bakefarm_unity.json"))["lights"];
  ASSERT_EQ(lights.size(), 1);
  EXPECT_EQ(lights[0]["maskChannel"], -1);
}

TEST_F(UnityExport, TellsAMixedLightItsChannel) {
  BakeScene(YardWithMixedSun(), {"--outputs", "shadowmask"});
  Export("unity");
  const size_t channel = Json::parse(File("bakefarm_unity.json"))["lights"].at(0)["maskChannel"];
  ForEachUnityPoint([&](const FacePoint& point, const Json& page, Vec2 uv) {
    const float mask = ReadAtUv(ChannelsOf(File(page["shadowMask"]), channel), uv).x;
    if (IsOpenGround(point) || point.normal.y < -0.9F) {
      EXPECT_NEAR(mask, IsOpenGround(point) ? 1 : 0, 0.01);
    }
  });
}

TEST_F(UnityExport, VertexTablesRebuildTheBakedMeshFromTheSource) {
  const examples::SceneBuilder scene = SunnyYard();
  BakeScene(scene);
  // The floor's long edges were cut.
  EXPECT_THAT(TryExport("unity", {"--source", Path("in.glb")}).messages, HasSubstr("floor"));
  const Json data = Json::parse(File("bakefarm_unity.json"));
  ASSERT_EQ(data["meshes"].size(), 1);
  EXPECT_EQ(
      std::ranges::count_if(data["instances"], [](const Json& instance) { return instance["mesh"] == 0; }),
      2);
  constexpr uint32_t kBox = 2;
  const gltf::Document source = gltf::ReadDocument(Path("in.glb"));
  const gltf::Document baked = SceneFile();
  const gltf::Element primitive = engines::TrianglePrimitivesOf(baked.Root(), kBox).at(0);
  const gltf::Accessor own =
      engines::AttributeOf(source, engines::TrianglePrimitivesOf(source.Root(), kBox).at(0), "POSITION");
  const gltf::Accessor positions = engines::AttributeOf(baked, primitive, "POSITION");
  const gltf::Accessor uvs = engines::AttributeOf(baked, primitive, "TEXCOORD_1");
  const std::vector<uint32_t> corners = gltf::CornersOf(baked, primitive);
  const Json& part = data["meshes"][0]["parts"][0];
  ASSERT_EQ(part["triangles"].size(), 36);
  for (size_t c = 0; c < corners.size(); ++c) {
    const size_t vertex = part["triangles"][c];
    const uint32_t reversed = corners[c - c % 3 + (3 - c % 3) % 3];
    EXPECT_EQ(engines::Vec3At(own, part["sourceVertices"][vertex]), engines::Vec3At(positions, reversed));
    EXPECT_EQ(part["positions"][3 * vertex], -engines::Vec3At(positions, reversed).x);
    EXPECT_EQ(part["uvs"][2 * vertex + 1], 1 - engines::Vec2At(uvs, reversed).y);
  }
}

using GodotExport = ExportedBake;

TEST_F(GodotExport, DecodesToTheLightmapAndLeansToTheSun) {
  for (const std::string layer : {"lightmap", "sh", "directional"}) {
    BakeScene(SunnyYard(), {"--outputs", layer});
    Export("godot");
    const bool flat = layer == "lightmap";
    const std::string stem = flat ? "light_" : "light_sh_";
    EXPECT_THAT(File("lightmap.tres"),
                HasSubstr(flat ? "uses_spherical_harmonics = false" : "_uses_packed_directional = true"));
    EXPECT_THAT(File("lightmap.tres"), testing::Not(HasSubstr("Inn")));
    EXPECT_THAT(File(stem + "1.exr.import"), HasSubstr(flat ? "vertical=1" : "vertical=4"));
    const Baked baked(Path("out"));
    const gltf::Document scene = SceneFile();
    EXPECT_EQ(scene.json["nodes"][2]["extras"]["mine"], 1);
    EXPECT_THAT(scene.json["nodes"][2]["extras"]["baked_lighting"]["id"].get<std::string>(),
                testing::EndsWith(kAwkwardName));
    const Int2 size = DecodeLinearImage(File(stem + "0.exr")).Size();
    ForEachFacePoint(scene, [&](const FacePoint& point) {
      const Json& facts = scene.json["nodes"][point.node]["extras"]["baked_lighting"];
      const auto [x, y, width, height] = facts["rect"].get<std::array<float, 4>>();
      const Image slices = DecodeLinearImage(File(stem + facts["slice"].dump() + ".exr"));
      ASSERT_EQ(slices.Size(), size);
      const auto slice = [&](float index) {
        return ReadAtUv(slices,
                        (point.uv * Vec2{width, height} + Vec2{x, y + index}) / Vec2{1, flat ? 1.0F : 4.0F});
      };
      const auto light_at = [&](Vec3 n) {
        const auto l1 = [&](float index) { return (slice(index) - Rgb::All(0.5F)) * 8 * slice(0); };
        return flat ? slice(0) : slice(0) + l1(1) * n.y + l1(2) * n.z + l1(3) * n.x;
      };
      // Filtering before decoding is not exact at a shadow's edge.
      const bool smooth = flat || point.position.y > 0 || IsOpenGround(point);
      ExpectLight(light_at(point.normal), baked.LightAt(point.position, point.normal),
                  smooth ? 0.01F : 0.25F);
      if (!flat && IsOpenGround(point)) ExpectLeansToTheSun([&](Vec3 n) { return light_at(n).x; });
    });
  }
  EXPECT_FALSE(std::filesystem::exists(Path("game/light_0.exr")));
}

TEST_F(GodotExport, MasksTheMixedSun) {
  BakeScene(YardWithMixedSun(), {"--outputs", "shadowmask"});
  Export("godot");
  EXPECT_THAT(File("lightmap.tres"),
              HasSubstr("shadowmask_textures = Array[TextureLayered]([ExtResource(\"2\"), "));
  const Image mask = ChannelsOf(ReadFile(Path("out/shadowmask_0.png")));
  const Image exported = ChannelsOf(File("shadow_0.png"));
  mask.rect.ForEach([&](Int2 p) { ASSERT_EQ(exported[p], Rgb::All(mask[p].x)); });
  EXPECT_EQ(SceneFile().json["nodes"][4]["extras"]["baked_lighting"]["baked"], false);
}

using BevyExport = ExportedBake;

TEST_F(BevyExport, DecodesToTheLightmapHoweverBright) {
  examples::SceneBuilder scene = SunnyYard();
  scene.AddSun(1e6F, {0, -1, 0});
  BakeScene(scene);
  Export("bevy");
  const Baked baked(Path("out"));
  const float exposure = Json::parse(File("bakefarm_bevy.json"))["lightmap_exposure"];
  const gltf::Document exported = SceneFile();
  ForEachFacePoint(exported, [&](const FacePoint& point) {
    const Json& facts = exported.json["nodes"][point.node]["extras"]["baked_lighting"];
    const auto [left, top, right, bottom] = facts["uv_rect"].get<std::array<float, 4>>();
    const Ktx2File file(File(facts["image"]));
    ASSERT_EQ(file.vulkan_format, 123);
    const Vec2 uv = Vec2{left, top} + point.uv * Vec2{right - left, bottom - top};
    ExpectLight(ReadAtUv(UnpackRgb9e5(file.levels[0], {file.size.x, file.size.y}), uv) * exposure,
                baked.LightAt(point.position, point.normal), 0.003F);
  });

  // The other engines have nowhere to put the factor.
  const Finished refused = TryExport("unity");
  EXPECT_EQ(refused.exit_code, 2);
  EXPECT_THAT(refused.messages, HasSubstr("--exposure 0.125"));
  EXPECT_EQ(TryExport("unity", {"--exposure", "0.125"}).exit_code, 0);
}

using GltfExport = ExportedBake;

TEST_F(GltfExport, MergesAllScenesIntoOneFileThatDecodesToTheLightmap) {
  BakeScene(SunnyYard());
  const Baked baked(Path("out"));
  Json manifest = baked.manifest;
  manifest["scenes"].push_back("scene.glb");
  for (Json instance : baked.manifest["instances"]) {
    instance["scene"] = 1;
    manifest["instances"].push_back(instance);
  }
  WriteFile(Path("out/manifest.json"), manifest.dump());
  Export("gltf");

  const gltf::Document scene = SceneFile("lightmapped.glb");
  EXPECT_THAT(scene.json["extensionsUsed"], testing::Contains("MOZ_lightmap"));
  EXPECT_EQ(scene.json["scenes"][0]["nodes"].size(), 2);
  EXPECT_THAT(scene.json["nodes"].dump(), testing::Not(HasSubstr("KHR_lights_punctual")));
  size_t faces = 0;
  std::set<size_t> images;
  ForEachFacePoint(scene, [&](const FacePoint& point) {
    const Json& lightmap =
        scene.json["materials"][point.primitive["material"].Whole()]["extensions"]["MOZ_lightmap"];
    EXPECT_EQ(lightmap["texCoord"], 1);
    const size_t image = scene.json["textures"][lightmap["index"].get<size_t>()]["source"];
    const Rgb irradiance = ReadAtUv(DecodeLinearImage(scene.images[image].Load().Bytes()), point.uv) *
                           lightmap["intensity"].get<float>();
    const Rgb expected = baked.LightAt(point.position, point.normal);
    EXPECT_LE(MaxComponent(Abs(irradiance / kPi - expected)), 0.02F * MaxComponent(expected) + 1e-3F);
    images.insert(image);
    ++faces;
  });
  EXPECT_EQ(faces, 2 * baked.faces.size());
  EXPECT_EQ(images.size(), 2 * baked.pages.size());
}

}  // namespace
}  // namespace bakefarm
