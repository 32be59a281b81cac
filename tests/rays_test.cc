#include <gtest/gtest.h>

#include <list>

#include "common/sampling/sobol.h"
#include "coordinator/gltf/import.h"
#include "examples/scene_builder.h"
#include "tests/support/scratch.h"
#include "worker/trace/traced_scene.h"
#include "worker/trace/visibility.h"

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

// The traversal that a GPU runs.
class CompactBackEnd : public RayBackEnd {
 public:
  CompactBackEnd(const CompactBvh& bvh, const Frame& frame) : rays_(bvh, frame) {}

  Hit Intersect(const Ray& ray, Accept accept) const override { return rays_.Intersect(ray, accept); }
  Shadow Occluded(const Ray& ray) const override { return rays_.Occluded(ray); }

 private:
  mutable CompactRays rays_;
};

class BackEnds : public testing::TestWithParam<std::string> {
 protected:
  HostRays RaysFor(SceneBuilder& builder, const std::string& name = GetParam()) {
    const Scene scene = WholeScene(gltf::Import(builder.GetDocument(), SmallTiles()));
    const TracedScene& traced =
        name == "Octree"
            ? scenes_.emplace_back(scene, BackEnd::kOctree, 1, OctreesOf(scene, World(scene)))
            : scenes_.emplace_back(scene, name == "Embree" ? BackEnd::kEmbree : BackEnd::kBvh, 2);
    const Frame frame = Frame::OfTile(traced.GetWorld(), 0);
    if (name == "Compact") return {frame, std::make_unique<CompactBackEnd>(traced.GetCompactBvh(), frame)};
    return traced.RaysIn(0);
  }

 private:
  std::list<TracedScene> scenes_;
};

INSTANTIATE_TEST_SUITE_P(Rays, BackEnds, testing::Values("Bvh", "Compact", "Embree", "Octree"),
                         [](const auto& test) { return test.param; });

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

TEST_P(BackEnds, AgreeWithAnotherOnAMillionRays) {
  Random random(1);
  SceneBuilder builder = Clutter(random);
  HostRays own = RaysFor(builder);
  HostRays other = RaysFor(builder, GetParam() == "Embree" ? "Bvh" : "Embree");
  ASSERT_GT(own.GetFrame().GetWorld().tiles.size(), 4U);
  int hits = 0;
  int ties = 0;
  for (int i = 0; i < 1'000'000; ++i) {
    Ray ray{other.GetFrame().FromWorld(random.Within({-28, -8, -28}, {28, 8, 28}).As<double>()),
            random.Direction()};
    if (i % 16 == 0) ray.direction = std::array<Vec3, 3>{{{1, 0, 0}, {0, -1, 0}, {0, 0, -1}}}[i % 3];
    if (i % 4 == 1) ray.end = random.Between(0, 20);
    const auto accept = static_cast<Accept>(i % 3);
    const Hit a = other.Intersect(ray, accept);
    const Hit b = own.Intersect(ray, accept);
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
    if (i % 4 < 2 && other.Occluded(ray) != own.Occluded(ray)) ++ties;
  }
  EXPECT_GT(hits, 100'000);
  EXPECT_LT(ties, 50);
}

TEST_P(BackEnds, ManyAtOnceGiveWhatSingleRaysDo) {
  Random random(2);
  SceneBuilder builder = Clutter(random);
  HostRays own = RaysFor(builder);
  std::vector<Ray> rays(5003);
  for (Ray& ray : rays) ray = {own.GetFrame().FromWorld({}), random.Direction()};
  std::vector<Hit> hits(rays.size());
  std::vector<Shadow> shadows(rays.size());
  own.Intersect(rays, hits);
  own.Occluded(rays, shadows);
  for (size_t i = 0; i < rays.size(); ++i) {
    EXPECT_EQ(hits[i].site.triangle, own.Intersect(rays[i]).site.triangle) << i;
    EXPECT_EQ(shadows[i], own.Occluded(rays[i])) << i;
  }
}

TEST_P(BackEnds, NoRaySlipsThroughTheEdgesOfAClosedMesh) {
  SceneBuilder builder;
  builder.Add("ball", Sphere(2, 16), {});
  HostRays own = RaysFor(builder);
  const World& world = own.GetFrame().GetWorld();
  Random random(3);
  for (uint32_t i = 0; i < 100'000; ++i) {
    const Vec3 target = Interpolate(world.positions[i % world.TriangleCount()],
                                    WeightsOnEdge(random.Below(3), random.Between(0, 1)));
    const Vec3 origin = random.Within(Vec3::All(-1), Vec3::All(1));
    const Ray ray{origin, Normalize(target - origin)};
    ASSERT_TRUE(own.Intersect(ray)) << i;
  }
}

TEST_P(BackEnds, FindTheFrontOfAWallThatIsTwoFacesBackToBack) {
  SceneBuilder builder;
  const Geometry wall = Quad({-2, -2, 0.3F}, {4, 0, 1}, {0, 4, 0.7F});
  builder.Add("wall", wall + Flipped(Quad({2, -2, 1.3F}, {0, 4, 0.7F}, {-4, 0, -1})), {});
  HostRays own = RaysFor(builder);
  Random random(4);
  for (int i = 0; i < 10'000; ++i) {
    const float side = i % 2 == 0 ? 1 : -1;
    const Ray ray{random.Within({-1, -1, 5 * side}, {1, 1, 6 * side}), {0, 0, -side}};
    const Hit hit = own.Intersect(ray);
    ASSERT_TRUE(hit) << i;
    ASSERT_FALSE(IsBehindWall(own, ray, hit)) << i;
  }
}

// Each is a little smaller than the last, and all overlap, which makes the worst of trees.
TEST_P(BackEnds, FindTheNearestOfManyThatNestOrCoincide) {
  Geometry pile;
  for (int i = 0; i < 1000; ++i) {
    const float size = 10 * std::pow(0.988F, static_cast<float>(i));
    pile += Quad({0, size, 0}, {0, 0, size}, {size, 0, 0}) + Floor(1, -1);
  }
  SceneBuilder builder;
  builder.Add("pile", pile, {});
  HostRays own = RaysFor(builder);
  EXPECT_NEAR(own.Intersect({{1e-5F, 11, 2e-5F}, {0, -1, 0}}).distance, 1, 1e-4F);
  EXPECT_NEAR(own.Intersect({{0.5F, -3, 0.25F}, {0, 1, 0}}).distance, 2, 1e-4F);
}

TEST(Masks, CountAsSolidOnlyWhereNoPointOfAFaceIsCutOut) {
  Random random(5);
  ByteImage image(Int2{37, 64}, {255, 255, 255, 255});
  for (int i = 0; i < 12; ++i) image[{random.Below(37), random.Below(64)}][3] = 0;
  Geometry scraps;
  for (int i = 0; i < 500; ++i) {
    Geometry scrap = Floor(1, static_cast<float>(i) / 100);
    const Vec2 place{random.Between(-2, 2), random.Between(-2, 2)};
    for (auto& corners : scrap.uvs) {
      for (Vec2& uv : corners) uv = place + uv * 0.15F;
    }
    scraps += scrap;
  }
  SceneBuilder builder;
  builder.Add("scraps", scraps,
              Matte({}, {{"alphaMode", "MASK"},
                         {"alphaCutoff", 0.9},
                         {"pbrMetallicRoughness", {{"baseColorTexture", builder.AddTexture(image)}}}}));
  const World world(WholeScene(gltf::Import(builder.GetDocument(), {})));
  uint32_t whole = 0;
  for (uint32_t t = 0; t < world.TriangleCount(); ++t) {
    if (!world.IsSolid(t)) continue;
    ++whole;
    for (uint32_t i = 0; i < 256; ++i) {
      ASSERT_FALSE(IsCutOut(world, world.MaterialOf(t), {t, SampleTriangle(SobolPoint(t, i).Pair(0))})) << t;
    }
  }
  EXPECT_GT(whole, world.TriangleCount() / 4);
  EXPECT_LT(whole, world.TriangleCount());
}

TEST(Masks, ALeafInHalfOfARepeatingTextureKeepsItsHoles) {
  ByteImage image(Int2{16, 16}, {255, 255, 255, 255});
  image[{12, 8}][3] = 0;
  Geometry leaf = Floor(1);
  for (auto& corners : leaf.uvs) {
    for (Vec2& uv : corners) uv.x = Lerp(9.0F / 16, 1.0F, uv.x);
  }
  SceneBuilder builder;
  builder.Add("leaf", leaf,
              Matte({}, {{"alphaMode", "MASK"},
                         {"pbrMetallicRoughness", {{"baseColorTexture", builder.AddTexture(image)}}}}));
  const World world(WholeScene(gltf::Import(builder.GetDocument(), {})));
  EXPECT_FALSE(world.IsSolid(0) || world.IsSolid(1));
}

}  // namespace
}  // namespace bakefarm
