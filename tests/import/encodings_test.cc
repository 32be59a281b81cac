#include <absl/strings/escaping.h>
#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <meshoptimizer.h>

#include "common/blob/codec.h"
#include "tests/import/scene_files.h"
#include "tests/support/baked.h"

namespace bakefarm {
namespace {

using namespace examples;
using testing::HasSubstr;
using Encodings = SceneFiles;

Json OneMesh(std::string_view data, std::string_view more) {
  Json json =
      Json::parse(R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}]})");
  json.update(Json::parse(more));
  json["buffers"][0] = {{"byteLength", data.size()}, {"uri", "data:;base64," + absl::Base64Escape(data)}};
  return json;
}

Geometry TallCrate() { return Cuboid({0, 0, 0}, {1, 2, 3}); }

// Encoders may reorder faces, and start each at any corner.
void ExpectPlainCrate(const LoadedScene& loaded) {
  const Geometry crate = TallCrate();
  const Mesh mesh = loaded.imported.meshes.at(0).mesh.Load();
  const auto canonical = [](Corners<Vec3> corners) {
    std::ranges::rotate(corners, std::ranges::min_element(corners));
    return corners;
  };
  std::multiset<Corners<Vec3>> read, expected;
  for (size_t t = 0; t < mesh.triangles.size(); ++t) read.insert(canonical(mesh.At(mesh.positions, t)));
  for (const Corners<Vec3>& corners : crate.positions) expected.insert(canonical(corners));
  EXPECT_EQ(read, expected);
  EXPECT_THAT(gltf::EncodeGlb(loaded.files[0].document), testing::Not(HasSubstr("compression")));
}

TEST_F(Encodings, DracoGivesTheTrianglesThatWereEncoded) {
  const Geometry crate = TallCrate();
  draco::TriangleSoupMeshBuilder builder;
  builder.Start(12);
  const int position = builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
  for (uint32_t t = 0; t < 12; ++t) {
    const auto& [a, b, c] = crate.positions[t];
    builder.SetAttributeValuesForFace(position, draco::FaceIndex(t), &a, &b, &c);
  }
  draco::EncoderBuffer encoded;
  ASSERT_TRUE(draco::Encoder().EncodeMeshToBuffer(*builder.Finalize(), &encoded).ok());
  Json json = OneMesh({encoded.data(), encoded.size()}, R"({
    "extensionsUsed": ["KHR_draco_mesh_compression"], "extensionsRequired": ["KHR_draco_mesh_compression"],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1,
        "extensions": {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}}}]}],
    "accessors": [{"componentType": 5126, "type": "VEC3", "count": 36}, {"componentType": 5123, "type": "SCALAR", "count": 36}]})");
  json["bufferViews"][0] = {{"buffer", 0}, {"byteLength", encoded.size()}};
  ExpectPlainCrate(Load("scene.gltf", json.dump()));
  json["bufferViews"][0]["byteLength"] = encoded.size() / 2;
  EXPECT_THAT(Refusal("scene.gltf", json.dump()), HasSubstr("KHR_draco_mesh_compression cannot be decoded"));
}

TEST_F(Encodings, MeshoptGivesTheTrianglesThatWereEncodedAndNeedsNoFallback) {
  const Geometry crate = TallCrate();
  std::array<float, 108> filtered{};
  meshopt_encodeFilterExp(filtered.data(), 36, 12, 15, &crate.positions[0][0].x, meshopt_EncodeExpSeparate);
  std::string encoded(meshopt_encodeVertexBufferBound(36, 12), '\0');
  encoded.resize(meshopt_encodeVertexBuffer(reinterpret_cast<unsigned char*>(encoded.data()), encoded.size(),
                                            filtered.data(), 36, 12));
  Json json = OneMesh(encoded, R"({
    "extensionsUsed": ["KHR_meshopt_compression"], "buffers": [{}, {"byteLength": 432, "uri": "not shipped.bin"}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 36}],
    "bufferViews": [{"buffer": 1, "byteLength": 432, "extensions": {"KHR_meshopt_compression":
        {"buffer": 0, "byteStride": 12, "count": 36, "mode": "ATTRIBUTES", "filter": "EXPONENTIAL"}}}]})");
  Json& extension = json["bufferViews"][0]["extensions"]["KHR_meshopt_compression"];
  extension["byteLength"] = encoded.size();
  ExpectPlainCrate(Load("scene.gltf", json.dump()));
  extension["byteLength"] = encoded.size() - 9;
  EXPECT_THAT(Refusal("scene.gltf", json.dump()), HasSubstr("its data is damaged"));
  extension["count"] = 1e8;
  EXPECT_THAT(Refusal("scene.gltf", json.dump()), HasSubstr("bytes cannot hold"));
}

TEST_F(Encodings, PointsAndLinesPassThroughABakeAndFansBecomeLists) {
  SceneBuilder scene;
  scene.Add("floor", Floor(1), {});
  Json& primitives = scene.GetDocument().json["meshes"][0]["primitives"];
  for (const int mode : {0, 3, 6}) primitives.emplace_back(Json(primitives[0]))["mode"] = mode;
  const Baked baked = Baked::From(scene, "texel_size = 0.5\nquality = 'preview'");
  std::vector<int> modes;
  for (const Json& primitive : baked.scene_json["meshes"][0]["primitives"]) {
    modes.push_back(primitive.value("mode", 4));
  }
  EXPECT_THAT(modes, testing::ElementsAre(4, 0, 3, 4));
  EXPECT_EQ(baked.faces.size(), 2U + 4U);
}

// Stores random values in a random form, and remembers what they are.
class RandomStore {
 public:
  explicit RandomStore(uint32_t seed) : random_(seed) {}

  size_t Add(Json& json, size_t count) {
    const int component = std::array{5120, 5121, 5122, 5123, 5125, 5126}[random_.Below(6)];
    gltf::Accessor values{static_cast<gltf::Component>(component), false,
                          std::array{"SCALAR", "VEC2", "VEC3", "VEC4", "MAT3"}[random_.Below(5)]};
    const size_t size = values.ElementSize();
    const size_t stride = size + (random_.Below(2) == 0 ? 0 : random_.Below(9));
    const size_t offset = random_.Below(7);
    const std::string dense = Noise(offset + count * stride);
    for (size_t i = 0; i < count; ++i) values.bytes += dense.substr(offset + i * stride, size);
    Json accessor = {{"componentType", component},
                     {"type", values.type},
                     {"count", count},
                     {"byteOffset", offset},
                     {"bufferView", AddView(json, dense)}};
    if (stride != size) json["bufferViews"].back()["byteStride"] = stride;
    if (random_.Below(3) == 0) {
      const auto changed = static_cast<uint16_t>(random_.Below(static_cast<int>(count)));
      values.bytes.replace(changed * size, size, Noise(size));
      accessor["sparse"] = {
          {"count", 1},
          {"indices", {{"componentType", 5123}, {"bufferView", AddView(json, EncodeBytes(changed))}}},
          {"values", {{"bufferView", AddView(json, values.BytesOf(changed))}}}};
    }
    json["accessors"].push_back(accessor);
    expected.push_back(values);
    return expected.size() - 1;
  }

  std::string buffer;
  std::vector<gltf::Accessor> expected;

 private:
  std::string Noise(size_t size) {
    std::string bytes(size, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random_.Below(256));
    return bytes;
  }
  size_t AddView(Json& json, std::string_view bytes) {
    json["bufferViews"].push_back(
        {{"buffer", 0}, {"byteOffset", buffer.size()}, {"byteLength", bytes.size()}});
    buffer += bytes;
    return json["bufferViews"].size() - 1;
  }

  Random random_;
};

TEST_F(Encodings, AnyAccessorsNamesAndExtrasSurviveTheRoundTrip) {
  for (uint32_t seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed + 1000);
    RandomStore store(seed);
    Json json = OneMesh("", "{}");
    for (int i = 0, count = 1 + random.Below(5); i < count; ++i) {
      json["meshes"][0]["primitives"][i] = {
          {"mode", 0}, {"attributes", {{"_DATA", store.Add(json, 1 + random.Below(300))}}}};
      std::string name;
      for (int c = random.Below(8); c > 0; --c) {
        name += std::array{"\"", "\\", "é", "❤", "{", "]", ",", "data:"}[random.Below(8)];
      }
      json["nodes"][random.Below(i + 1)]["children"].push_back(i + 1);
      json["nodes"].push_back(
          {{"name", name}, {"extras", {{"uri", "data:," + name}, {name, random.Between(-1, 1)}}}});
    }
    Put("a b.bin", store.buffer);
    json["buffers"][0]["uri"] =
        seed % 2 == 0 ? "a%20b.bin" : "data:;base64," + absl::Base64Escape(store.buffer);
    const std::string glb = gltf::EncodeGlb(
        Load("in.gltf", json.dump(seed % 3 == 0 ? 2 : -1, ' ', seed % 5 == 0)).files[0].document);
    const gltf::Document again = Load("out.glb", glb).files[0].document;
    ASSERT_EQ(again.json["nodes"], json["nodes"]);
    ASSERT_EQ(again.accessors.size(), store.expected.size());
    for (size_t i = 0; i < store.expected.size(); ++i) {
      ASSERT_EQ(again.accessors[i].Load().bytes, store.expected[i].bytes);
      ASSERT_EQ(again.accessors[i].Load().component, store.expected[i].component);
    }
    ASSERT_EQ(gltf::EncodeGlb(again), glb);
  }
}

TEST_F(Encodings, EmbeddedDataLargerThanAChunkIsReadWhole) {
  const Geometry ball = Sphere(1, 200);
  const std::string data(reinterpret_cast<const char*>(ball.positions.data()),
                         ball.positions.size() * sizeof(ball.positions[0]));
  Json json = OneMesh(data, R"({"meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}]})");
  json["accessors"][0] = {
      {"bufferView", 0}, {"componentType", 5126}, {"type", "VEC3"}, {"count", 3 * ball.positions.size()}};
  json["bufferViews"][0] = {{"buffer", 0}, {"byteLength", data.size()}};
  ASSERT_GT(data.size(), 1U << 20U);
  EXPECT_TRUE(Load("scene.gltf", json.dump()).files[0].document.accessors[0].Load().bytes == data);
}

}  // namespace
}  // namespace bakefarm
