#include "coordinator/import/limits.h"

#include "common/blob/codec.h"
#include "common/system/files.h"
#include "coordinator/checkpoint/segment.h"
#include "coordinator/output/output_folder.h"
#include "proto/checkpoint.pb.h"
#include "tests/import/scene_files.h"

namespace bakefarm {
namespace {

using namespace examples;
using testing::HasSubstr;
using Limits = SceneFiles;

Json Blank(uint64_t vertices) {
  Json json = Json::parse(R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
      "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}], "accessors": [{"componentType": 5126, "type": "VEC3"}]})");
  json["accessors"][0]["count"] = vertices;
  return json;
}

TEST_F(Limits, ClaimsOverALimitAreRefusedBeforeAnythingIsMadeOfThem) {
  EXPECT_THAT(Refusal("a.gltf", Blank(150'000'000).dump()),
              HasSubstr("has no buffer view, and is larger than the limit"));
  Json crowd = Blank(3'000'000);
  for (int i = 0; i < 500; ++i) crowd["nodes"].push_back({{"mesh", 0}});
  EXPECT_THAT(Refusal("a.gltf", crowd.dump()), HasSubstr("501000000 triangles"));
  Json aliases = Blank(9'000'000);
  for (int i = 0; i < 50; ++i) aliases["accessors"].push_back(Json(aliases["accessors"][0]));
  EXPECT_THAT(Refusal("a.gltf", aliases.dump()), HasSubstr("the limit is 4 GiB"));
  EXPECT_THAT(Refusal("a.gltf", "{\"a\":" + std::string(100'000, '[')), HasSubstr("nests more than 200"));
  std::string nodes = R"({"nodes": [{})";
  for (uint64_t i = 0; i < limits::kNodes; ++i) nodes += ",{}";
  EXPECT_THAT(Refusal("a.gltf", nodes + "]}"), HasSubstr("more nodes than the limit"));

  Put("huge.glb", "glTF");
  std::filesystem::resize_file(scratch / "huge.glb", limits::kFileBytes + 1);
  EXPECT_THAT([&] { gltf::ReadDocument(scratch / "huge.glb"); },
              testing::ThrowsMessage<InputError>(HasSubstr("the limit is 4 GiB")));
}

TEST_F(Limits, NodesMayNestToTheLimitAndMustBeTreesEvenOutsideTheScene) {
  Json json = Blank(3);
  const auto deepen = [&] {
    json["nodes"].back()["children"] = Json::array({json["nodes"].size()});
    json["nodes"].push_back(Json::object());
  };
  while (json["nodes"].size() < limits::kNodeDepth) deepen();
  EXPECT_EQ(Refusal("a.gltf", json.dump()), "no refusal");
  deepen();
  EXPECT_THAT(Refusal("a.gltf", json.dump()), HasSubstr("nodes[1024] is nested deeper than the limit"));
  json = Blank(3);
  json["nodes"].push_back({{"children", {1}}});
  EXPECT_THAT(Refusal("a.gltf", json.dump()), HasSubstr("nodes[1] has two parents, or is its own ancestor"));
}

TEST_F(Limits, ABadIndexIsRefusedEvenInAMeshThatIsNotBaked) {
  SceneBuilder scene;
  scene.AddMesh(Floor(1), {});
  gltf::Document& document = scene.GetDocument();
  document.json["meshes"][0]["primitives"][0]["indices"] =
      document.AddAccessor(gltf::Accessor::OfIndices(std::vector<uint32_t>{0, 1, 6}));
  EXPECT_THAT(Refusal("a.glb", gltf::EncodeGlb(document)),
              HasSubstr("holds vertex 6, but there are only 6 vertices"));
}

TEST_F(Limits, ImagesThatAreTooLargeOrCutShortAreRefused) {
  EXPECT_THAT([] { DecodeByteImage(EncodePng(ByteImage(Int2{16385, 1}))); },
              testing::ThrowsMessage<InputError>(HasSubstr("the limit is 16384")));
  ByteImage noise(Int2{40, 700});
  Random random(1);
  for (Rgba8& pixel : noise.cells) pixel = {static_cast<uint8_t>(random.Below(256)), 0, 0, 255};
  const std::string png = EncodePng(noise);
  EXPECT_EQ(DecodeByteImage(png).cells, noise.cells);
  EXPECT_THROW(DecodeByteImage(png.substr(0, png.size() * 3 / 4)), InputError);
}

TEST_F(Limits, SideFilesComeFromTheScenesOwnTreeUnlessAnotherIsAllowed) {
  Put("private/key", "secret");
  Put("scene/readme", "");
  std::filesystem::create_symlink(scratch / "private/key", scratch / "scene/link.png");
  Json json = Blank(3);
  for (const std::string& uri : std::vector<std::string>{
           "../private/key", "%2E%2E/private/key", "..\\private\\key", "link.png", scratch / "private/key"}) {
    json["images"][0]["uri"] = uri;
    EXPECT_THAT(Refusal("scene/a.gltf", json.dump()), HasSubstr("is outside the scene's folder")) << uri;
  }
  settings.add_allow_folder(scratch / "private");
  EXPECT_EQ(Load("scene/a.gltf", json.dump()).files[0].document.images[0].Load().Bytes(), "secret");
}

TEST_F(Limits, AnotherProgramsCheckpointFolderDoesNotMakeAFolderABake) {
  Put("out/checkpoint/weights", "theirs");
  Put("out/scene.glb", "theirs");
  EXPECT_THROW(UsersFolder(scratch / "out", {}), InputError);
  EXPECT_EQ(ReadFile(scratch / "out/scene.glb"), "theirs");
}

TEST_F(Limits, ACheckpointWhoseSizesWrapRoundToTheRightTotalIsDamaged) {
  pb::SegmentIndex index;
  for (int i = 0; i < 2; ++i) index.add_records()->set_size_bytes(uint64_t{1} << 63U);
  const std::string bytes = index.SerializeAsString();
  Put("segment", "bakefarm" + DigestOf(bytes) + EncodeBytes(uint64_t{bytes.size()}) + bytes);
  EXPECT_FALSE(ReadSegmentIndex(scratch / "segment").has_value());
}

}  // namespace
}  // namespace bakefarm
