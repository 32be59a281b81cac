#include <gmock/gmock.h>

#include <map>

#include "common/atlas/density_cells.h"
#include "coordinator/density/grade_mesh.h"
#include "tests/world/worlds.h"
#include "worker/density/strip.h"

namespace bakefarm {
namespace {

using examples::Cuboid;
using examples::Floor;
using examples::Matte;
using examples::Quad;
using examples::SceneBuilder;

constexpr const char* kQuick = "quality = 'preview'\n";

double TexelSideOf(const Baked::Face& face) {
  return std::sqrt(Area(face.corners) / std::abs(SignedArea(face.texels)));
}

// Of the level face at this height that holds the point.
double TexelSideAt(const Baked& baked, DVec3 point) {
  for (const Baked::Face& face : baked.faces) {
    Corners<Vec2> plan;
    for (int c = 0; c < 3; ++c) {
      plan[c] = Vector2<double>{face.corners[c].x - point.x, face.corners[c].z - point.z}.As<float>();
    }
    const bool level = AreaNormal(face.corners).y > 0 && std::abs(face.corners[0].y - point.y) < 1e-4;
    if (level && WeightsInside(WeightsAt(plan, {}))) return TexelSideOf(face);
  }
  throw std::runtime_error("no face is there");
}

// A black tower under a sun at 45 degrees, whose shadow covers x from 2 to 12 and z from -2 to 2.
SceneBuilder TowerOnAPlain(float half_side) {
  SceneBuilder scene;
  scene.Add("plain", Floor(half_side), Matte(Rgb::All(0.3F)));
  scene.Add("tower", Cuboid({-2, 0, -2}, {2, 10, 2}), Matte({}));
  scene.AddSun(kPi * std::numbers::sqrt2_v<float>, Normalize(Vec3{1, -1, 0}));
  return scene;
}

TEST(Density, OverlapsOfATriangleAddUpToIt) {
  const Corners<Vec2> triangle = {{{0.3F, 0.1F}, {3.7F, 1.2F}, {1.1F, 3.9F}}};
  float area = 0;
  Vec2 moment;
  Rect{{0, 0}, {4, 4}}.ForEach([&](Int2 p) {
    const Overlap overlap = OverlapOf(triangle, {p.As<float>(), p.As<float>() + Vec2{1, 1}});
    area += overlap.area;
    moment = moment + overlap.middle * overlap.area;
  });
  EXPECT_NEAR(area, SignedArea(triangle), 1e-5);
  EXPECT_LT(Length(moment * (1 / area) - Interpolate(triangle, {1.0F / 3, 1.0F / 3})), 1e-5);
}

TEST(Density, ALongSliverOfOpenFloorKeepsItsTexelsAndTheRestOfItsFaceDoesNot) {
  constexpr float kWall = 32;
  Mesh mesh;
  MeshSource source;
  Charts charts{.sizes = {{65, 65}}};
  const examples::Geometry floor = Quad({}, {kWall + 0.2F, 0, 0}, {0, 64, 0}) +
                                   Quad({kWall + 0.2F, 0, 0}, {kWall - 0.2F, 0, 0}, {0, 64, 0});
  for (const Corners<Vec3>& corners : floor.positions) {
    const auto first = static_cast<uint32_t>(mesh.positions.size());
    mesh.triangles.push_back({first, first + 1, first + 2});
    mesh.materials.push_back(0);
    source.primitive_of_triangle.push_back(0);
    ChartTriangle& triangle = charts.triangles.emplace_back();
    triangle.chart = 0;
    for (int c = 0; c < 3; ++c) {
      mesh.positions.push_back(corners[c]);
      triangle.uv[c] = {corners[c].x, corners[c].y};
    }
  }
  // The floor is buried up to the wall, and beyond it needs the finest texels.
  CellTree tree(charts, 0.5F);
  for (const uint32_t leaf : tree.waiting) {
    CellNode& node = tree.nodes[leaf];
    node.sampled = 1;
    node.measured.area = node.cell.rect.Size().x * node.cell.rect.Size().y;
    if (node.cell.rect.low.x < kWall - 1) continue;
    node.measured.open_area = node.measured.area;
    node.measured.brightness = 1;
    for (ErrorCurve& curve : node.measured.errors.along) {
      for (int octave = 0; octave < kTexelOctaves; ++octave) {
        curve[octave] = TexelOfOctave(static_cast<float>(octave));
      }
    }
  }
  tree.Total(0, 0);
  GradeMesh(charts, tree, TexelPlan(tree, {.price = 1e-3F, .finest = 0.5F}), 1, 1000, mesh, source);

  float fine_area = 0;
  for (size_t t = 0; t < mesh.triangles.size(); ++t) {
    const Corners<Vec3> corners = mesh.At(mesh.positions, t);
    const bool fine = mesh.texel_scales[t].mean == 2;
    EXPECT_TRUE(fine || BoundsOf(corners).high.x < kWall + 0.01F) << t;
    if (fine) fine_area += Area(corners);
  }
  EXPECT_NEAR(fine_area, kWall * 64, 64);
}

TEST(Density, AShadowCountsOnlyWhereAlphaLeavesTheSurface) {
  const auto error_of_edge = [](float coverage) {
    Strip strip{std::vector<StripPoint>(12), 0.5F, 100};
    for (size_t i = 0; i < strip.points.size(); ++i) {
      strip.points[i] = {
          .place = StripPoint::Place::kOpen, .coverage = coverage, .direct = i < 6 ? 1.0F : 0.0F};
      strip.points[i].distances.fill(kInfinity);
    }
    return ErrorsAlong(strip, 0.1F)[kOctaveOfUnit];
  };
  EXPECT_GT(error_of_edge(1), 0.01F);
  EXPECT_NEAR(error_of_edge(0.5F), error_of_edge(1) / 2, 1e-6);
  EXPECT_LT(error_of_edge(0), error_of_edge(1) / 20);
}

TEST(Density, FlatLightCollapsesToAFewTexels) {
  SceneBuilder scene;
  scene.Add("box", Cuboid({-1, -1, -1}, {1, 1, 1}), Matte(Rgb::All(0.5F)));
  scene.AddSun(kPi, Normalize(Vec3{-3, -4, 0}));
  const Baked baked = Baked::From(scene, kQuick);
  EXPECT_LE(baked.report.texels(), 64U);
  EXPECT_NEAR(baked.LightAt({0.9, 1, 0.9}, kUp).x, 0.8, 0.005);
  EXPECT_NEAR(baked.LightAt({1, 0.9, 0.9}, {1, 0, 0}).x, 0.6, 0.005);
}

TEST(Density, AShadowOnAWidePlainIsSharpAndOpensNoCrack) {
  constexpr float kHalfSide = 1000;
  const Baked baked = Baked::From(TowerOnAPlain(kHalfSide), fmt::format("{}max_texels = 40_000", kQuick));
  EXPECT_LE(baked.report.texels(), 40'000U);
  // Uniform texels would be 10 m across.
  for (const double x : {2.5, 5.0, 8.0, 11.5}) {
    for (const double side : {-1, 1}) {
      EXPECT_NEAR(baked.LightAt({x, 0, side * 1.8}, kUp).x, 0, 0.02) << x;
      EXPECT_NEAR(baked.LightAt({x, 0, side * 2.2}, kUp).x, 1, 0.02) << x;
    }
  }
  for (int step = 0; step < 47; ++step) {
    const double x = 12.2 * std::pow(1.1, step);
    EXPECT_NEAR(baked.LightAt({x, 0, x / 9}, kUp).x, 1, 0.02) << x;
  }
  EXPECT_GT(TexelSideAt(baked, {700, 0, 600}), 50);

  // Each edge inside the plain is run once in each direction.
  std::map<std::pair<DVec3, DVec3>, int> balance;
  for (const Baked::Face& face : baked.faces) {
    for (int c = 0; c < 3; ++c) {
      const DVec3 from = face.corners[c];
      const DVec3 to = face.corners[NextCorner(c)];
      if (MaxComponent(Abs(from + to)) < 2 * kHalfSide) balance[std::minmax(from, to)] += from < to ? 1 : -1;
    }
  }
  EXPECT_TRUE(std::ranges::all_of(balance, [](const auto& edge) { return edge.second == 0; }));
}

TEST(Density, ALampsFalloffIsFollowedAcrossTheBordersOfParts) {
  SceneBuilder scene;
  scene.Add("floor", Floor(30), Matte(Rgb::All(0.5F)));
  scene.AddLight({{"type", "point"}, {"intensity", kPi}}, {7, 1, -4});
  const Baked baked = Baked::From(scene, fmt::format("{}max_texels = 20_000", kQuick));
  for (int step = 0; step < 400; ++step) {
    const double r = 0.03 * step;
    const double expected = std::pow(1 + r * r, -1.5);
    EXPECT_NEAR(baked.LightAt({7 - 0.8 * r, 0, -4 + 0.6 * r}, kUp).x, expected, 0.04 * expected) << r;
  }
  EXPECT_LT(2 * TexelSideAt(baked, {7.1, 0, -4}), TexelSideAt(baked, {-25, 0, 24}));
}

TEST(Density, ANodesOwnScaleOverridesIt) {
  SceneBuilder scene = TowerOnAPlain(20);
  const uint32_t tile = scene.AddMesh(Floor(1), Matte({}));
  scene.AddNode({{"mesh", tile}, {"translation", {-60, 1, 0}}});
  scene.AddNode({{"mesh", tile}, {"translation", {-60, 1, 9}}, {"extras", {{"bakefarm_texel_scale", 2}}}});
  // The two scales of this one multiply to those of the first.
  scene.AddNode({{"mesh", tile},
                 {"translation", {-60, 1, -9}},
                 {"scale", {0.5, 0.5, 0.5}},
                 {"extras", {{"bakefarm_texel_scale", 2}}}});
  const Baked baked = Baked::From(scene, fmt::format("{}max_texels = 30_000", kQuick));
  const double expected = baked.report.texel_size_m() / 2;
  EXPECT_NEAR(TexelSideAt(baked, {-60.1, 1, 9.2}), expected, 0.1 * expected);
  EXPECT_NEAR(TexelSideAt(baked, {-60.1, 1, -9.2}), expected, 0.1 * expected);
  EXPECT_GT(TexelSideAt(baked, {-60.1, 1, 0.2}), 4 * expected);
}

TEST(Density, SoundUvsAreKeptAsTheyAre) {
  examples::Geometry floor = Quad({-20, 0, -20}, {0, 0, 40}, {40, 0, 0});
  floor.lightmap_uvs = floor.uvs;
  SceneBuilder scene;
  scene.Add("floor", floor, Matte(Rgb::All(0.3F)));
  scene.Add("crate", Cuboid({-1, 0, -1}, {1, 2, 1}), Matte({}));
  scene.AddSun(1, Normalize(Vec3{1, -1, 0}));
  const Baked baked = Baked::From(scene, fmt::format("{}max_texels = 20_000", kQuick));
  EXPECT_EQ(
      std::ranges::count_if(baked.faces, [](const Baked::Face& face) { return Area(face.corners) == 800; }),
      2);
  EXPECT_GT(baked.report.texels(), 12'000U);
  EXPECT_NEAR(TexelSideAt(baked, {15, 0, 14}), baked.report.texel_size_m(),
              0.02 * baked.report.texel_size_m());
}

TEST(Density, InstancesThatAreNotSampledKeepTheirShadows) {
  SceneBuilder scene;
  const uint32_t tile = scene.AddMesh(Floor(1), Matte({}));
  for (int i = 0; i < 100; ++i) {
    scene.AddNode({{"mesh", tile}, {"translation", {2 * (i % 10), 0, 2 * (i / 10)}}});
  }
  scene.Add("shade", Quad({5.6F, 30, 7.6F}, {0.8F, 0, 0}, {0, 0, 0.8F}), Matte({}));
  scene.AddSun(kPi, {0, -1, 0});
  const Baked baked = Baked::From(scene, fmt::format("{}max_texels = 40_000", kQuick));
  EXPECT_NEAR(baked.LightAt({6, 0, 8.1}, kUp).x, 0, 0.02);
  EXPECT_NEAR(baked.LightAt({6.7, 0, 8.1}, kUp).x, 1, 0.02);
}

using DensityRebake = WorldTest;

TEST_F(DensityRebake, AnEditStaysWithinTheBudget) {
  const std::string toml = fmt::format("{}max_texels = 10_000", kQuick);
  SceneBuilder scene = TowerOnAPlain(100);
  BakeInto("out", scene, toml);
  scene.Add("other tower", Cuboid({58, 0, 58}, {62, 10, 62}), Matte({}));
  EXPECT_LE(BakeInto("out", scene, toml).report.texels(), 10'000U);
}

TEST_F(DensityRebake, ANewShadowOnFlatLightGetsTexels) {
  const std::string toml = kQuick;
  SceneBuilder scene = TowerOnAPlain(100);
  EXPECT_GT(TexelSideAt(BakeInto("out", scene, toml), {66, 0, 60.1}), 5);
  scene.Add("other tower", Cuboid({58, 0, 58}, {62, 10, 62}), Matte({}));
  const Baked baked = BakeInto("out", scene, toml);
  EXPECT_THAT(baked.report.notes(), testing::Contains(testing::HasSubstr("Reused")));
  EXPECT_NEAR(baked.LightAt({66, 0, 61.7}, kUp).x, 0, 0.02);
  EXPECT_NEAR(baked.LightAt({66, 0, 62.3}, kUp).x, 1, 0.02);
}

}  // namespace
}  // namespace bakefarm
