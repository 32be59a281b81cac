#include <gtest/gtest.h>

#include "coordinator/gltf/import.h"
#include "examples/scene_builder.h"
#include "tests/support/scratch.h"
#include "worker/rays/embree_rays.h"
#include "worker/rays/octree_rays.h"

namespace bakefarm {
namespace {

using namespace examples;

std::vector<Octree> OctreesOf(const Scene& scene, const World& world) {
  std::vector<Octree> octrees;
  for (const Int3 cell : TouchedTiles(scene)) octrees.push_back(Voxelize(world, cell));
  return octrees;
}

// Of 32 m, so that rays cross several.
Settings SmallTiles() {
  Settings settings;
  settings.set_voxel_size(1.0 / 32);
  return settings;
}

struct BothBackEnds {
  explicit BothBackEnds(SceneBuilder& builder)
      : scene(WholeScene(gltf::Import(builder.GetDocument(), SmallTiles()))),
        world(scene),
        embree_scene(world, 2),
        octree_scene(world, OctreesOf(scene, world)) {}

  Scene scene;
  World world;
  EmbreeScene embree_scene;
  OctreeScene octree_scene;
  EmbreeRays embree{embree_scene, 0};
  OctreeRays octree{octree_scene, 0};
};

SceneBuilder Clutter(Random& random) {
  SceneBuilder scene;
  ByteImage holes(Int2{2, 2}, {255, 255, 255, 255});
  holes[{0, 0}][3] = holes[{1, 1}][3] = 0;
  const std::array meshes = {
      scene.AddMesh(Cuboid({-1, -1, -1}, {1, 1, 1}), {}), scene.AddMesh(Sphere(1, 12), {}),
      scene.AddMesh(Floor(1), Glass({1, 1, 1})),
      scene.AddMesh(Floor(1),
                    Matte({}, {{"alphaMode", "MASK"},
                               {"pbrMetallicRoughness", {{"baseColorTexture", scene.AddTexture(holes)}}}}))};
  for (size_t i = 0; i < 160; ++i) {
    Json node = Aimed(random.Within({-24, -6, -24}, {24, 6, 24}), random.Direction());
    node["scale"] = ToJson(random.Within({-2, 0.5F, 0.5F}, {2, 2, 2}));
    node["mesh"] = meshes[i % meshes.size()];
    scene.AddNode(node);
  }
  return scene;
}

bool IsOnAnEdge(const Hit& hit) {
  const Vec2 w = hit.site.weights;
  // The diagonal and the middle lines of a masked quad are the edges of its holes.
  return hit && std::min({w.x, w.y, 1 - w.x - w.y, std::abs(w.x - 0.5F), std::abs(w.y - 0.5F),
                          std::abs(w.x + w.y - 0.5F)}) < 1e-3F;
}

TEST(Rays, OctreeAndEmbreeAgreeOnAMillionRays) {
  Random random(1);
  SceneBuilder builder = Clutter(random);
  BothBackEnds both(builder);
  ASSERT_GT(both.world.tiles.size(), 4U);
  int hits = 0;
  int ties = 0;
  for (int i = 0; i < 1'000'000; ++i) {
    Ray ray{both.embree.GetFrame().FromWorld(random.Within({-28, -8, -28}, {28, 8, 28}).As<double>()),
            random.Direction()};
    if (i % 16 == 0) ray.direction = std::array<Vec3, 3>{{{1, 0, 0}, {0, -1, 0}, {0, 0, -1}}}[i % 3];
    if (i % 4 == 1) ray.end = random.Between(0, 20);
    const auto accept = static_cast<Accept>(i % 3);
    const Hit a = both.embree.Intersect(ray, accept);
    const Hit b = both.octree.Intersect(ray, accept);
    hits += a ? 1 : 0;
    if (a.site.triangle != b.site.triangle) {
      ++ties;
      ASSERT_TRUE(IsOnAnEdge(a) || IsOnAnEdge(b) ||
                  std::abs(std::min(a.distance, ray.end) - std::min(b.distance, ray.end)) < 1e-3F)
          << i;
    } else if (a) {
      ASSERT_EQ(a.back, b.back) << i;
      ASSERT_NEAR(a.distance, b.distance, 1e-2F) << i;
    }
    if (i % 4 < 2 && both.embree.Occluded(ray) != both.octree.Occluded(ray)) ++ties;
  }
  EXPECT_GT(hits, 100'000);
  EXPECT_LT(ties, 50);
}

TEST(Rays, PacketsGiveWhatSingleRaysDo) {
  Random random(2);
  SceneBuilder builder = Clutter(random);
  BothBackEnds both(builder);
  std::vector<Ray> rays(5003);
  for (Ray& ray : rays) ray = {both.embree.GetFrame().FromWorld({}), random.Direction()};
  std::vector<Hit> hits(rays.size());
  std::vector<Shadow> shadows(rays.size());
  both.embree.Intersect(rays, hits);
  both.embree.Occluded(rays, shadows);
  for (size_t i = 0; i < rays.size(); ++i) {
    EXPECT_EQ(hits[i].site.triangle, both.embree.Intersect(rays[i]).site.triangle) << i;
    EXPECT_EQ(shadows[i], both.embree.Occluded(rays[i])) << i;
  }
}

TEST(Rays, NoneSlipsThroughTheEdgesOfAClosedMesh) {
  SceneBuilder builder;
  builder.Add("ball", Sphere(2, 16), {});
  BothBackEnds both(builder);
  Random random(3);
  for (uint32_t i = 0; i < 100'000; ++i) {
    const Vec3 target = Interpolate(both.world.positions[i % both.world.TriangleCount()],
                                    WeightsOnEdge(random.Below(3), random.Between(0, 1)));
    const Vec3 origin = random.Within(Vec3::All(-1), Vec3::All(1));
    const Ray ray{origin, Normalize(target - origin)};
    ASSERT_TRUE(both.embree.Intersect(ray)) << i;
    ASSERT_TRUE(both.octree.Intersect(ray)) << i;
  }
}

}  // namespace
}  // namespace bakefarm
