#include "common/vertex/vertex_light.h"
#include "coordinator/gltf/import.h"
#include "tests/probes/probed_scene.h"

namespace bakefarm {
namespace {

class Vertices : public ProbedScene {
 protected:
  struct Vertex {
    Vec3 position;
    VertexValue value;
  };

  // Reads the output as an engine would: by the vertices of the primitives in scene.glb.
  std::vector<Vertex> BakeVertices(const std::string& toml) {
    Bake("outputs = ['vertex']\ntexel_size = 0.05\nobject = [{name = 'Prop*', vertex_lit = true}]\n" + toml);
    const VertexLight light = VertexLight::Read(ReadFile(out / "vertex_0.bin"));
    const gltf::Document document = gltf::ReadDocument(out / "scene.glb");
    std::vector<Vertex> vertices;
    for (const VertexLight::Primitive& primitive : light.primitives) {
      const Json& node = document.json["nodes"][primitive.node];
      EXPECT_TRUE(light.ids.substr(primitive.id_start, primitive.id_length)
                      .ends_with(node["name"].get<std::string>()));
      const Json& attributes =
          document.json["meshes"][node["mesh"].get<size_t>()]["primitives"][primitive.index]["attributes"];
      const gltf::Accessor positions = document.accessors[attributes["POSITION"].get<size_t>()].Load();
      EXPECT_EQ(positions.Count(), primitive.count);
      for (uint32_t v = 0; v < primitive.count; ++v) {
        const auto [x, y, z, w] = positions.Get(v);
        vertices.emplace_back(DVec3{x, y, z}.As<float>(), light.values[primitive.first + v]);
      }
    }
    return vertices;
  }
};

TEST_F(Vertices, TakeTheSkyInPlaceOfALightmap) {
  scene.Add("Floor", Floor(1, -0.01F), Matte({}));
  scene.Add("Prop", Floor(0.5F), Matte({}));
  const std::vector<Vertex> vertices = BakeVertices("sky = [1, 2, 3]");
  EXPECT_EQ(vertices.size(), 6);
  EXPECT_EQ(Baked(out).manifest["instances"].size(), 1);
  for (const auto& [position, value] : vertices) {
    EXPECT_LT(Length(value.light - Rgb{1, 2, 3}), 1e-3);
    // The upper half of the sphere.
    const Sh<float> expected = {2 * kPi * kShConstants[0], kPi * kShConstants[1]};
    for (size_t k = 0; k < kShCount; ++k) EXPECT_NEAR(value.open[k], expected[k], 0.05) << k;
  }
}

TEST_F(Vertices, SumEveryBounceOfAGlowingRoomWithNoLightmapAtAll) {
  scene.Add("Prop", Flipped(Cuboid({}, {1, 1, 1})), Glowing(Rgb::All(1), Rgb::All(0.5F)));
  // It looks away, as a preview of what has no lightmap is slow to trace.
  scene.GetDocument().json["cameras"][0] = {{"type", "perspective"},
                                            {"perspective", {{"yfov", 0.5}, {"znear", 0.1}}}};
  scene.AddNode({{"camera", 0}, {"translation", {0, 0, -2}}});
  for (const auto& [position, value] : BakeVertices("")) {
    EXPECT_NEAR(value.light.x, 2, 0.1);
    EXPECT_EQ(value.open[0], 0);
  }
}

// The base of the wedge is lit and its tip is not. Reading the light at the vertices would give 1 and 0.
TEST_F(Vertices, AreALeastSquaresFitEvenWhenMirrored) {
  scene.Add("Roof", Quad({0, 1, 3}, {3, 0, 0}, {0, 0, -6}), Matte({}));
  const Geometry wedge = {{{{{1, 0, 0}, {-1, 0, -1}, {-1, 0, 1}}}}};
  scene.AddNode({{"name", "Prop"}, {"mesh", scene.AddMesh(wedge, Matte({}))}, {"scale", {1, 1, -1}}});
  scene.AddSun(kPi, {0, -1, 0});
  // With w the weight of the tip, the light is 1 for w < 1/2, and the density of w is 2 (1 - w).
  // The best line is then 5/4 - 3w/2, which is clamped at 0.
  for (const auto& [position, value] : BakeVertices("")) {
    EXPECT_NEAR(value.light.x, position.x < 0 ? 1.25 : 0, 0.02);
  }
}

TEST_F(Vertices, OfATwoSidedLeafAreOpenAllRound) {
  scene.Add("Floor", Floor(1, -3), Matte({}));
  scene.Add("Prop", Floor(0.2F), Matte({}, {{"doubleSided", true}}));
  for (const auto& [position, value] : BakeVertices("")) {
    for (int i = 0; i < 20; ++i) EXPECT_NEAR(EvaluateSh(value.open, random.Direction()), 1, 0.08);
  }
}

}  // namespace
}  // namespace bakefarm
