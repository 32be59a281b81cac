#include <absl/strings/escaping.h>
#include <gtest/gtest.h>

#include "common/blob/codec.h"
#include "coordinator/gltf/import.h"
#include "examples/scene_builder.h"
#include "tests/support/scratch.h"

namespace bakefarm {
namespace {

using namespace examples;

// Four interleaved vertices of a unit square, then a sparse change that lifts the last.
std::string SquareBytes() {
  return EncodeBytes(std::array<float, 16>{0, 0, 0, 9, 1, 0, 0, 9, 0, 1, 0, 9, 1, 1, 0, 9}) +
         EncodeBytes(uint32_t{3}) + EncodeBytes(Vec3{1, 1, 5});
}

Json SquareJson() {
  Json json = Json::parse(R"({
    "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
    "nodes": [{"name": "Town", "children": [1], "scale": [2, 2, 2]}, {"name": "Wall", "mesh": 0, "translation": [1, 0, 0]}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 5}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4, "sparse": {"count": 1,
        "indices": {"bufferView": 1, "componentType": 5125}, "values": {"bufferView": 1, "byteOffset": 4}}}],
    "bufferViews": [{"buffer": 0, "byteLength": 64, "byteStride": 16}, {"buffer": 0, "byteOffset": 64, "byteLength": 16}],
    "buffers": [{"byteLength": 80}]})");
  json["buffers"][0]["uri"] = "data:application/octet-stream;base64," + absl::Base64Escape(SquareBytes());
  return json;
}

class Gltf : public testing::Test {
 protected:
  ImportedScene Import(const std::string& bytes) const {
    WriteFile(scratch / "scene.gltf", bytes);
    return gltf::Import(gltf::ReadDocument(scratch / "scene.gltf"), {});
  }

  std::string Complaint(const std::string& bytes) const {
    try {
      Import(bytes);
    } catch (const InputError& error) {
      return error.what();
    }
    return "no complaint";
  }

  Scratch scratch;
};

TEST_F(Gltf, ReadsStripsStridesSparseValuesAndHierarchy) {
  const ImportedScene imported = Import(SquareJson().dump());
  ASSERT_EQ(imported.instances.size(), 1U);
  EXPECT_EQ(imported.instances[0].id, "Town/Wall");
  EXPECT_EQ(WorldTriangle(WholeScene(imported), imported.scene.instances[0], 0),
            (Corners<DVec3>{{{2, 0, 0}, {4, 0, 0}, {2, 2, 0}}}));
  EXPECT_EQ(WorldTriangle(WholeScene(imported), imported.scene.instances[0], 1),
            (Corners<DVec3>{{{4, 0, 0}, {4, 2, 10}, {2, 2, 0}}}));
}

TEST_F(Gltf, ReadsFilesAsWindowsToolsSaveThem) {
  std::filesystem::create_directory(scratch / "my data");
  WriteFile(scratch / "my data/100%.bin", SquareBytes());
  Json json = SquareJson();
  json["buffers"][0]["uri"] = "my%20data\\100%.bin";
  EXPECT_EQ(Encode(Import("\xef\xbb\xbf" + json.dump() + "\r\n").scene).Id(),
            Encode(Import(SquareJson().dump()).scene).Id());
}

TEST_F(Gltf, NamesTheElementAndTheCauseOfEachFault) {
  const std::vector<std::tuple<std::string, Json, std::string>> faults = {
      {"/asset/version", "1.0", "asset.version is \"1.0\", but only glTF 2 can be read"},
      {"/nodes/1/mesh", 3, "nodes[1](\"Wall\").mesh is 3, but there are only 1 meshes"},
      {"/nodes/1/children", Json::array({0}), "nodes[0](\"Town\") has two parents, or is its own ancestor"},
      {"/nodes/0/scale", {1, 2}, "nodes[0](\"Town\").scale must have 3 numbers, but has 2"},
      {"/nodes/0/scale", {1e300, 1, 1}, "nodes[1](\"Wall\") reaches farther from the origin"},
      {"/accessors/0/count", 5, "accessors[0] needs 76 bytes, but bufferViews[0] has 64"},
      {"/accessors/0/type", "VEC2", "meshes[0].primitives[0].attributes.POSITION must name VEC3 values"},
      {"/bufferViews/1/byteLength", 17, "bufferViews[1] ends at byte 81, but buffers[0] has 80"},
      {"/buffers/0/uri", "gone.bin", "gone.bin, which cannot be read: No such file"},
      {"/meshes/0/primitives/0/mode", 4, "meshes[0].primitives[0] has 4 corners"},
      {"/meshes/0/primitives/0/material", "red", "meshes[0].primitives[0].material must be a number"},
      {"/extensionsRequired", Json::array({"VENDOR_voxels"}), "is VENDOR_voxels, which is not supported"}};
  for (const auto& [pointer, value, expected] : faults) {
    Json json = SquareJson();
    json[Json::json_pointer(pointer)] = value;
    EXPECT_NE(Complaint(json.dump()).find(expected), std::string::npos) << Complaint(json.dump());
  }
}

TEST_F(Gltf, RefusesEveryTruncationOfAGlb) {
  SceneBuilder scene;
  scene.Add("floor", Floor(1), {});
  const std::string glb = gltf::EncodeGlb(scene.GetDocument());
  EXPECT_EQ(Complaint(glb), "no complaint");
  for (size_t size = 0; size < glb.size(); ++size) {
    EXPECT_NE(Complaint(glb.substr(0, size)), "no complaint") << size;
  }
}

TEST_F(Gltf, RefusesATextureThatCannotBeDecodedAndAPositionThatIsNotFinite) {
  SceneBuilder scene;
  scene.Add(
      "floor", Floor(1),
      Matte({}, {{"pbrMetallicRoughness", {{"baseColorTexture", scene.AddTexture(ByteImage(Int2{8, 8}))}}}}));
  StoredBlob& image = scene.GetDocument().images[0];
  image = StoredBlob(Blob(image.Load().Bytes().substr(0, 20)));
  EXPECT_TRUE(Complaint(gltf::EncodeGlb(scene.GetDocument())).starts_with("images[0] cannot be decoded"));

  SceneBuilder broken;
  broken.Add("floor", Floor(1, kInfinity), {});
  EXPECT_EQ(Complaint(gltf::EncodeGlb(broken.GetDocument())),
            "meshes[0].primitives[0].attributes.POSITION is not a finite number at vertex 0");
}

TEST_F(Gltf, ABufferViewThatOnlyAnExtensionNamesKeepsItsIndex) {
  Json json = SquareJson();
  json["extensionsUsed"] = Json::array({"EXT_structural_metadata"});
  json["bufferViews"].push_back({{"buffer", 0}, {"byteOffset", 12}, {"byteLength", 4}});
  WriteFile(scratch / "in.gltf", json.dump());
  WriteFile(scratch / "out.glb", gltf::EncodeGlb(gltf::ReadDocument(scratch / "in.gltf")));
  EXPECT_EQ(gltf::ReadDocument(scratch / "out.glb").other_views.at(2), EncodeBytes(9.0F));
}

TEST_F(Gltf, HiddenNodesAndThoseAnimatedByPointerAreNotStatic) {
  Json hidden = SquareJson();
  hidden["nodes"][0]["extensions"]["KHR_node_visibility"]["visible"] = false;
  EXPECT_EQ(Import(hidden.dump()).moving_meshes, 1);
  Json animated = SquareJson();
  animated["animations"][0]["channels"][0]["target"]["extensions"]["KHR_animation_pointer"]["pointer"] =
      "/nodes/1/scale";
  EXPECT_EQ(Import(animated.dump()).moving_meshes, 1);
}

TEST_F(Gltf, InstancesWithOneNameGetIdsOfTheirOwn) {
  SceneBuilder scene;
  for (const char* name : {"Crate", "Crate", "Crate#2"}) scene.Add(name, Floor(1), {});
  const ImportedScene imported = gltf::Import(scene.GetDocument(), {});
  EXPECT_EQ(imported.instances[0].id, "Root/Crate");
  EXPECT_EQ(imported.instances[1].id, "Root/Crate#2");
  EXPECT_EQ(imported.instances[2].id, "Root/Crate#2#2");
}

}  // namespace
}  // namespace bakefarm
