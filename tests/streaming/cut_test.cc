#include <map>
#include <set>

#include "coordinator/gltf/import.h"
#include "coordinator/import/limits.h"
#include "tests/import/scene_files.h"
#include "tests/support/baked.h"
#include "tests/support/program.h"

namespace bakefarm {
namespace {

using examples::Geometry;
using examples::Json;
using examples::SceneBuilder;

class Cutting : public SceneFiles {
 protected:
  static bool HasNote(const LoadedScene& loaded, std::string_view words) {
    return std::ranges::any_of(loaded.report.notes(), [&](const std::string& note) {
      return note.find(words) != std::string::npos;
    });
  }
};

double TotalArea(const std::vector<Corners<DVec3>>& triangles) {
  double area = 0;
  for (const Corners<DVec3>& triangle : triangles) area += Area(triangle);
  return area;
}

// In a closed surface with no T-junctions, each edge is run along once in each direction.
size_t UnmatchedEdges(const std::vector<Corners<DVec3>>& triangles) {
  std::map<std::pair<DVec3, DVec3>, int> balance;
  for (const Corners<DVec3>& triangle : triangles) {
    for (int c = 0; c < 3; ++c) {
      ++balance[{triangle[c], triangle[NextCorner(c)]}];
      --balance[{triangle[NextCorner(c)], triangle[c]}];
    }
  }
  return std::ranges::count_if(balance, [](const auto& edge) { return edge.second != 0; });
}

TEST_F(Cutting, UnweldedSolidsStayClosedAndEachPieceIsInsideItsTile) {
  Random random(3);
  for (int round = 0; round < 12; ++round) {
    // The first have corners, edges and faces that lie on the borders.
    const bool aligned = round < 3;
    const Vec3 half = aligned ? Vec3{384, 128, 128.0F + 256.0F * static_cast<float>(round)}
                              : random.Within({150, 5, 5}, {600, 300, 600});
    SceneBuilder scene;
    Json node = aligned
                    ? Json::object()
                    : examples::Aimed(random.Within(Vec3::All(-9000), Vec3::All(9000)), random.Direction());
    node["mesh"] = scene.AddMesh(examples::Cuboid(-half, half), {});
    if (round % 2 == 1) node["scale"] = {-1, 1, 1};
    scene.AddNode(node);
    const LoadedScene loaded = Load(scene);
    const std::vector<Corners<DVec3>> triangles = WorldTriangles(loaded);
    EXPECT_EQ(UnmatchedEdges(triangles), 0U) << round;
    EXPECT_NEAR(TotalArea(triangles) / (8 * Dot(half, Vec3{half.y, half.z, half.x})), 1, 1e-5) << round;

    const Scene cut = WholeScene(loaded.imported);
    EXPECT_EQ(cut.instances.size(), cut.tiles.size());
    for (const Instance& instance : cut.instances) {
      for (const Vec3 p : cut.meshes[instance.mesh].positions) {
        const DVec3 from_centre =
            instance.to_world.Point(p.As<double>()) - cut.grid.Origin(cut.tiles[instance.tile]);
        ASSERT_LT(MaxComponent(Abs(from_centre)), 128.002) << round;
      }
    }
  }
}

TEST_F(Cutting, TheOutputHasChildNodesWithEveryAttributeAndUnbrokenLight) {
  Geometry ground = examples::Quad({-200, 0, -100}, {0, 0, 200}, {500, 0, 0});
  for (const Corners<Vec3>& p : ground.positions) {
    const auto shade = [](Vec3 at) { return Vec3{(at.x + 200) / 500, 0.5F, 0}; };
    ground.colors.push_back({shade(p[0]), shade(p[1]), shade(p[2])});
  }
  SceneBuilder scene;
  scene.Add("Ground", ground, examples::Matte({0.5, 0.5, 0.5}));
  Json& primitives = scene.GetDocument().json["meshes"][0]["primitives"];
  primitives.push_back({{"mode", 0}, {"attributes", {{"POSITION", 0}}}});
  scene.Save(scratch / "in.glb");
  ASSERT_EQ(Program({"bake", scratch / "in.glb", "-o", scratch / "out", "--texel-size", "4", "--page-size",
                     "64", "--quality", "preview", "--sky", "1,1,1"})
                .Wait()
                .exit_code,
            0);

  const Baked baked(scratch / "out");
  std::vector<Corners<DVec3>> triangles;
  std::ranges::transform(baked.faces, std::back_inserter(triangles), &Baked::Face::corners);
  EXPECT_NEAR(TotalArea(triangles), 500 * 200, 0.1);
  for (const double x : {-128.01, -127.99, 127.99, 128.01}) {
    EXPECT_NEAR(baked.LightAt({x, 0, 7}, kUp).x, 1, 0.01);
  }
  std::set<std::string> ids;
  for (const Json& entry : baked.manifest["instances"]) ids.insert(entry["id"]);
  EXPECT_TRUE(ids.contains("Root/Ground/Ground_tile_-1_0_0"));

  const ImportedScene written = gltf::Import(gltf::ReadDocument(scratch / "out/scene.glb"), {});
  std::set<std::string> paths;
  for (const InstanceSource& instance : written.instances) paths.insert(instance.id);
  EXPECT_EQ(paths, ids);
  for (const Mesh& mesh : WholeScene(written).meshes) {
    for (size_t v = 0; v < mesh.positions.size(); ++v) {
      EXPECT_NEAR(mesh.colors.at(v).rgb.x, (mesh.positions[v].x + 200) / 500, 1e-5);
    }
  }
  int point_lists = 0;
  for (const Json& mesh : baked.scene_json["meshes"]) {
    for (const Json& primitive : mesh["primitives"]) point_lists += primitive.contains("mode") ? 1 : 0;
  }
  EXPECT_EQ(point_lists, 1);
}

TEST_F(Cutting, SoundAuthoredUvsAndMeshesWithNoLightmapStayWhole) {
  Geometry authored = examples::Floor(300);
  authored.lightmap_uvs = authored.uvs;
  SceneBuilder scene;
  scene.Add("Authored", authored, {});
  scene.AddNode({{"mesh", scene.AddMesh(examples::Floor(300, 9), {})},
                 {"extras", {{"bakefarm_receives_lightmap", false}}}});
  EXPECT_EQ(Load(scene).imported.instances.size(), 2U);
  settings.set_lightmap_uvs(v1::UVS_UNWRAP);
  EXPECT_EQ(Load(scene).imported.instances.size(), 1U + 9);
}

TEST_F(Cutting, AVastPlaneIsCutAtEverySixteenthBorder) {
  SceneBuilder scene;
  scene.Add("Sea", examples::Floor(50'000), {});
  const LoadedScene loaded = Load(scene);
  EXPECT_EQ(loaded.imported.instances.size(), 26U * 26);
  EXPECT_NEAR(TotalArea(WorldTriangles(loaded)) / 1e10, 1, 1e-6);
  EXPECT_TRUE(HasNote(loaded, "its pieces are 4096 m across"));
}

TEST_F(Cutting, ALargeMeshWithManyInstancesStaysShared) {
  SceneBuilder scene;
  const uint32_t mesh = scene.AddMesh(examples::Floor(200), {});
  for (uint64_t i = 0; i <= limits::kCutInstances; ++i) {
    scene.AddNode({{"mesh", mesh}, {"translation", {0, i, 0}}});
  }
  const LoadedScene loaded = Load(scene);
  EXPECT_EQ(loaded.imported.meshes.size(), 1U);
  EXPECT_TRUE(HasNote(loaded, "keep sharing their mesh"));
}

}  // namespace
}  // namespace bakefarm
