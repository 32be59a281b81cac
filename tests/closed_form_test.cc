// Scenes whose light is known exactly. Each is a fault that bakers are known for, and each runs on both
// back ends, and again turned and moved 47 km from the origin.

#include <gtest/gtest.h>

#include <functional>

#include "common/math/transform.h"
#include "tests/support/baked.h"
#include "tests/support/scratch.h"

namespace bakefarm {
namespace {

using namespace examples;

constexpr Rgb kBlack{};
constexpr Rgb kWhite{1, 1, 1};

// The share of an upward point's light that comes from a level rectangle above it.
float FormFactor(Vec3 point, Vec3 low, Vec3 high) {
  const float height = low.y - point.y;
  const auto corner = [&](float x, float z) {
    const double a = (x - point.x) / height;
    const double b = (z - point.z) / height;
    const auto term = [](double p, double q) {
      return p / std::hypot(1, p) * std::atan(q / std::hypot(1, p));
    };
    return (term(a, b) + term(b, a)) / (2 * std::numbers::pi);
  };
  return static_cast<float>(corner(high.x, high.z) - corner(low.x, high.z) - corner(high.x, low.z) +
                            corner(low.x, low.z));
}

Geometry Ceiling(Vec3 low, Vec3 high) { return Quad(low, {high.x - low.x, 0, 0}, {0, 0, high.z - low.z}); }

struct Variation {
  const char* name;
  v1::Rays rays;
  bool turned;
};

class ClosedForm : public testing::TestWithParam<Variation> {
 protected:
  void Bake(double texel_size_m, Rgb sky = kBlack) {
    if (GetParam().turned) {
      const Basis turn = Basis::About(Normalize(Vec3{0.3F, -0.5F, 0.8F}));
      pose_ = {turn.x.As<double>(), turn.y.As<double>(), turn.z.As<double>(), {40000.3, 120, -25000.7}};
      const auto& [x, y, z, t] = pose_;
      scene.GetDocument().json["nodes"][0]["matrix"] = {x.x, x.y, x.z, 0, y.x, y.y, y.z, 0,
                                                        z.x, z.y, z.z, 0, t.x, t.y, t.z, 1};
    }
    settings.set_sky(fmt::format("{},{},{}", sky.x, sky.y, sky.z));
    settings.set_texel_size(texel_size_m);
    settings.set_rays(GetParam().rays);
    baked_.push_back(Baked::From(scene, settings));
  }

  Rgb LightAt(Vec3 point, Vec3 normal = kUp) const {
    return baked_.back().LightAt(pose_.Point(point.As<double>()), pose_.Normal(normal));
  }

  // Over random points of a box: the mean error is within `tolerance`, and no point is off by five times
  // that.
  void ExpectLight(Vec3 low, Vec3 high, Vec3 normal, const std::function<Rgb(Vec3)>& expected,
                   float tolerance, float darkness = 1e-3F) {
    constexpr int kPoints = 200;
    float mean_error = 0;
    for (int i = 0; i < kPoints; ++i) {
      const Vec3 point = random.Within(low, high);
      const Rgb want = expected(point);
      const Rgb got = LightAt(point, normal);
      const float error = Brightness(Abs(got - want)) / (Brightness(want) + darkness);
      ASSERT_LE(error, 5 * tolerance) << fmt::format("at ({}, {}, {}): {} for {}", point.x, point.y, point.z,
                                                     Brightness(got), Brightness(want));
      mean_error += error / kPoints;
    }
    EXPECT_LE(mean_error, tolerance);
  }
  void ExpectLight(Vec3 low, Vec3 high, Vec3 normal, Rgb expected, float tolerance) {
    ExpectLight(low, high, normal, [=](Vec3) { return expected; }, tolerance);
  }

  SceneBuilder scene;
  Settings settings;
  Random random{1};

 private:
  Transform pose_;
  std::vector<Baked> baked_;
};

INSTANTIATE_TEST_SUITE_P(, ClosedForm,
                         testing::Values(Variation{"Embree", v1::RAYS_EMBREE, false},
                                         Variation{"Octree", v1::RAYS_OCTREE, false},
                                         Variation{"TurnedAndFar", v1::RAYS_EMBREE, true}),
                         [](const auto& test) { return test.param.name; });

TEST_P(ClosedForm, GlowingPanelsNearAndTinyLeaveNoSpecks) {
  const std::array<Box, 2> panels = {
      {{{-3, 0.02F, -0.5F}, {-2, 0.02F, 0.5F}}, {{1, 3, 0}, {1.05F, 3, 0.05F}}}};
  scene.Add("floor", Floor(4), Matte(kBlack));
  scene.Add("near", Ceiling(panels[0].low, panels[0].high), Glowing(kWhite));
  scene.Add("tiny", Ceiling(panels[1].low, panels[1].high), Glowing(kWhite * 20000));
  Bake(0.05);
  ExpectLight(
      {-2.8F, 0, -0.3F}, {-2.2F, 0, 0.3F}, kUp,
      [&](Vec3 p) { return kWhite * FormFactor(p, panels[0].low, panels[0].high); }, 0.015F);
  ExpectLight(
      {-1, 0, -4}, {4, 0, 4}, kUp,
      [&](Vec3 p) { return kWhite * 20000 * FormFactor(p, panels[1].low, panels[1].high); }, 0.015F);
}

TEST_P(ClosedForm, AGlowingRoomSumsEveryBounceWithOrWithoutTheCache) {
  scene.Add("room", Flipped(Cuboid({-2, 0, -2}, {2, 3, 2})), Glowing(kWhite, kWhite * 0.9F));
  scene.Add("block", Cuboid({0.3F, 0.4F, 0.2F}, {1.2F, 1, 0.9F}), Glowing(kWhite, kWhite * 0.9F));
  for (const bool cache : {true, false}) {
    settings.set_bounce_cache(cache);
    Bake(cache ? 0.1 : 0.3);
    ExpectLight({-2, 0, -2}, {2, 0, 2}, kUp, kWhite * 10, 0.015F);  // 1 / (1 - 0.9)
    ExpectLight({0.3F, 0.4F, 0.2F}, {1.2F, 0.4F, 0.9F}, -kUp, kWhite * 10, 0.015F);
  }
}

TEST_P(ClosedForm, ALowSunThrowsAShadowAcrossTiles) {
  settings.set_voxel_size(0.5);
  scene.Add("ground", Quad({-600, 0, -20}, {0, 0, 40}, {1200, 0, 0}), Matte(kBlack));
  scene.Add("tower", Cuboid({-590, -1, -10}, {-580, 100, 10}), Matte(kBlack));
  scene.AddSun(100, {9, -1, 0});
  Bake(1);
  const Rgb sunlit = kWhite * (100 / std::sqrt(82.0F) / kPi);
  ExpectLight({-578, 0, -8}, {317, 0, 8}, kUp, kBlack, 0.005F);
  ExpectLight({323, 0, -20}, {600, 0, 20}, kUp, sunlit, 0.005F);
  ExpectLight({-600, 0, 12}, {600, 0, 20}, kUp, sunlit, 0.005F);
}

TEST_P(ClosedForm, AFloorOfInstancesBakesLikeOnePiece) {
  Geometry tile = Floor(0.5F);
  tile.lightmap_uvs.resize(2);
  const uint32_t mesh = scene.AddMesh(tile, Matte(kBlack));
  Rect{{-3, -3}, {3, 3}}.ForEach([&](Int2 p) {
    Json node = Aimed({CenterOf(p).x, 0, CenterOf(p).y},
                      std::array<Vec3, 3>{{{1, 0, 0}, {0, 0, 1}, {-1, 0, 0}}}[random.Below(3)]);
    node["mesh"] = mesh;
    scene.AddNode(node);
  });
  const Box panel{{-1, 2.5F, -1}, {1, 2.5F, 1}};
  scene.Add("panel", Ceiling(panel.low, panel.high), Glowing(kWhite * 5));
  Bake(0.1);
  ExpectLight(
      {-3, 0, -3}, {3, 0, 3}, kUp, [&](Vec3 p) { return kWhite * 5 * FormFactor(p, panel.low, panel.high); },
      0.015F);
  const Vec3 across{0.002F, 0, 0};
  ExpectLight(
      Vec3{1, 0, -3} + across, Vec3{1, 0, 3} + across, kUp, [&](Vec3 p) { return LightAt(p - across * 2); },
      0.003F);
}

TEST_P(ClosedForm, NoonAndACandleShareOneBake) {
  scene.Add("ground", Floor(5, -0.5F), Matte(kBlack));
  scene.Add("room", Flipped(Cuboid({-2, 0, -2}, {2, 3, 2})), Matte(kBlack));
  scene.AddSun(300000, -kUp);
  scene.AddLight({{"type", "point"}, {"intensity", 1}}, {0, 2, 0});
  Bake(0.1);
  ExpectLight({2.3F, -0.5F, -5}, {5, -0.5F, 5}, kUp, kWhite * (300000 / kPi), 0.002F);
  ExpectLight(
      {-2, 0, -2}, {2, 0, 2}, kUp,
      [](Vec3 p) { return kWhite * (2 / std::pow(Length(p - Vec3{0, 2, 0}), 3.0F) / kPi); }, 0.005F);
}

TEST_P(ClosedForm, OddWhiteSolidsUnderAWhiteSkyReadOne) {
  Geometry cube = Cuboid(Vec3::All(-0.5F), Vec3::All(0.5F));
  cube += Quad({0.5F, 0.5F, 0.5F}, {}, {0, -1, 0}) +
          Quad({-0.5F, 0.5F, -0.5F}, {0, 0, 1}, {1, 0, 0});  // No area, and a duplicate.
  const uint32_t mesh = scene.AddMesh(cube, {});
  const std::array<Vec3, 6> scales = {
      {{1, 1, 1}, {-1, 1, 1}, {1, 6, 0.2F}, {0.01F, 0.01F, 0.01F}, {1, 1e-4F, 1}, {-1, -1, -1}}};
  const auto center = [](size_t i) { return Vec3{1.5F * static_cast<float>(i), 0, 0}; };
  for (size_t i = 0; i < scales.size(); ++i) {
    scene.AddNode({{"mesh", mesh}, {"scale", ToJson(scales[i])}, {"translation", ToJson(center(i))}});
  }
  Bake(0.1, kWhite);
  for (size_t i = 0; i < scales.size(); ++i) {
    const Vec3 half = Abs(scales[i]) * 0.49F;
    const Vec3 top = center(i) + kUp * (std::abs(scales[i].y) / 2);
    ExpectLight(top - Vec3{half.x, 0, half.z}, top + Vec3{half.x, 0, half.z}, kUp, kWhite, 0.015F);
  }
  ExpectLight({2, -0.5F, -0.5F}, {2, 0.5F, 0.5F}, {1, 0, 0}, kWhite, 0.015F);
}

TEST_P(ClosedForm, PointAndSpotLightsFollowTheirFormulas) {
  scene.Add("floor", Floor(5), Matte(kBlack));
  scene.AddLight({{"type", "point"}, {"intensity", 100}, {"color", {1, 0, 0}}, {"range", 4.5}}, {-2, 2, 0});
  scene.AddLight({{"type", "spot"},
                  {"intensity", 300},
                  {"color", {0, 0, 1}},
                  {"spot", {{"innerConeAngle", 0.3}, {"outerConeAngle", 0.7}}}},
                 {2, 3, 0});
  Bake(0.04);
  const auto expected = [](Vec3 p) {
    const float a = Length(p - Vec3{-2, 2, 0});
    const float b = Length(p - Vec3{2, 3, 0});
    const float cone = std::clamp((3 / b - std::cos(0.7F)) / (std::cos(0.3F) - std::cos(0.7F)), 0.0F, 1.0F);
    return Rgb{100 * std::max(0.0F, 1 - std::pow(a / 4.5F, 4.0F)) * 2 / (a * a * a), 0,
               300 * cone * cone * 3 / (b * b * b)} /
           kPi;
  };
  ExpectLight({-5, 0, -5}, {5, 0, 5}, kUp, expected, 0.005F,
              0.1F);  // A texel cannot hold the kink where a range ends.
}

TEST_P(ClosedForm, HundredsOfLampsAddUp) {
  scene.Add("floor", Floor(8), Matte(kBlack));
  std::vector<Vec3> lamps(300);
  for (Vec3& lamp : lamps) {
    scene.AddLight({{"type", "point"}, {"intensity", 10}}, lamp = random.Within({-8, 1.5F, -8}, {8, 4, 8}));
  }
  Bake(0.1);
  const auto expected = [&](Vec3 p) {
    Rgb sum;
    for (const Vec3 lamp : lamps) sum += kWhite * (10 * lamp.y / std::pow(Length(lamp - p), 3.0F) / kPi);
    return sum;
  };
  ExpectLight({-8, 0, -8}, {8, 0, 8}, kUp, expected, 0.015F);
}

TEST_P(ClosedForm, ASealedRoomOfOneSidedWallsStaysBlack) {
  scene.Add("ground", Floor(5, -0.5F), Matte(kBlack));
  scene.Add("room", Flipped(Cuboid({-2, 0, -2}, {2, 3, 2})), Matte(kWhite * 0.8F));
  scene.AddSun(1000, {0.5F, -1, 0.3F});
  Bake(0.1, kWhite * 100);
  ExpectLight({-2, 0, -2}, {2, 0, 2}, kUp, kBlack, 0);
  ExpectLight({-2, 0, -2}, {2, 3, -2}, {0, 0, 1}, kBlack, 0);
}

TEST_P(ClosedForm, ASmoothColumnHasNoStepsAtItsTerminator) {
  const Geometry column = Lathe({{1, 0}, {1, 2}}, 12);
  const Vec3 to_sun = Normalize(Vec3{0.95F, 0, 0.3F});
  scene.Add("column", column, Matte(kBlack));
  scene.AddSun(kPi, -to_sun);
  Bake(0.03);
  for (size_t t = 0; t < column.positions.size(); ++t) {
    for (const Vec2 weights : {Vec2{0.05F, 0.05F}, Vec2{0.3F, 0.3F}, Vec2{0.8F, 0.1F}, Vec2{0.1F, 0.8F}}) {
      const float expected = std::max(0.0F, Dot(Normalize(Interpolate(column.normals[t], weights)), to_sun));
      EXPECT_NEAR(LightAt(Interpolate(column.positions[t], weights), UnitNormal(column.positions[t])).x,
                  expected, 0.01F)
          << t;
    }
  }
}

TEST_P(ClosedForm, SunPassesThroughMasksBlendsAndGlass) {
  const auto sheet = [](float x, float y) { return Quad({x, y, -1}, {2, 0, 0}, {0, 0, 2}); };
  const auto blend = [](float alpha) {
    return Matte(kBlack,
                 {{"alphaMode", "BLEND"}, {"pbrMetallicRoughness", {{"baseColorFactor", {0, 0, 0, alpha}}}}});
  };
  ByteImage half_cut(Int2{32, 1});
  Rect{{}, {16, 1}}.ForEach([&](Int2 p) { half_cut[p][3] = 255; });
  Geometry stack;
  for (int layer = 0; layer < 20; ++layer) stack += sheet(0, 2 + 0.1F * static_cast<float>(layer));
  scene.Add("floor", Floor(6), Matte(kBlack));
  scene.Add("mask", sheet(-6, 2),
            Matte(kBlack, {{"alphaMode", "MASK"},
                           {"pbrMetallicRoughness", {{"baseColorTexture", scene.AddTexture(half_cut)}}}}));
  scene.Add("blend", sheet(-3, 2), blend(0.25F));
  scene.Add("stack", stack, blend(0.1F));
  scene.Add("glass", sheet(3, 2), Glass({0.9F, 0.4F, 0.1F}));
  scene.AddSun(kPi, -kUp);
  Bake(0.1);
  const auto expect = [&](float from, float to, Rgb light) {
    ExpectLight({from, 0, -0.8F}, {to, 0, 0.8F}, kUp, light, 0.002F);
  };
  expect(-5.8F, -5.2F, kBlack);
  expect(-4.8F, -4.2F, kWhite);
  expect(-2.8F, -1.2F, kWhite * 0.75F);
  expect(0.2F, 1.8F, kWhite * std::pow(0.9F, 20.0F));
  expect(3.2F, 4.8F, {0.9F, 0.4F, 0.1F});
}

TEST_P(ClosedForm, NeitherLightNorShadowCreepsUnderAWall) {
  scene.Add("floor", Floor(4), Matte(kBlack));
  scene.Add("lit room", Flipped(Cuboid({-3, -0.2F, -3}, {0.037F, 3, 3})), Glowing(kWhite));
  scene.Add("dark room", Flipped(Cuboid({0.337F, -0.2F, -3}, {3, 3, 3})), Matte(kBlack));
  Bake(0.1);
  ExpectLight({-0.1F, 0, -3}, {0.037F, 0, 3}, kUp, kWhite, 0.015F);
  ExpectLight({-3, 0, -3}, {-2.9F, 0, 3}, kUp, kWhite, 0.015F);
  ExpectLight({0.337F, 0, -3}, {0.5F, 0, 3}, kUp, kBlack, 0);
}

TEST_P(ClosedForm, NoLightCreepsUnderAWallThinnerThanATexel) {
  scene.Add("floor", Floor(4), Matte(kBlack));
  scene.Add("hut",
            Cuboid({-2.04F, -0.2F, -2.04F}, {2.04F, 2, 2.04F}) +
                Flipped(Cuboid({-2.01F, -0.1F, -2.01F}, {2.01F, 1.9F, 2.01F})),
            Matte(kBlack));
  scene.AddSun(1000, {0.3F, -1, 0.2F});
  Bake(0.13, kWhite);
  ExpectLight({-2.01F, 0, -2.01F}, {-1.85F, 0, 2.01F}, kUp, kBlack, 0);
  ExpectLight({-2.01F, 0, -2.01F}, {-1.85F, 0, -1.85F}, kUp, kBlack, 0);
  ExpectLight({1.85F, 0, 1.85F}, {2.01F, 0, 2.01F}, kUp, kBlack, 0);
}

TEST_P(ClosedForm, ADecalOnAWallOpensNoHoleInIt) {
  const Json decal = Matte(
      kBlack, {{"alphaMode", "BLEND"}, {"pbrMetallicRoughness", {{"baseColorFactor", {0, 0, 0, 0.05}}}}});
  scene.Add("first decal", Ceiling({-1.5F, 3, -1}, {-0.1F, 3, 1}), decal);
  scene.Add("room", Flipped(Cuboid({-2, 0, -2}, {2, 3, 2})), Matte(kWhite * 0.8F));
  scene.Add("second decal", Ceiling({0.1F, 3, -1}, {1.5F, 3, 1}), decal);
  Bake(0.2, kWhite);
  ExpectLight({-2, 0, -2}, {2, 0, 2}, kUp, kBlack, 0);
}

// A large sunlit floor gives a face that looks down on it the floor's own radiance.
TEST_P(ClosedForm, BouncesTakeTheProductOfFactorTextureAndVertexColour) {
  Geometry floor = Floor(20) + Flipped(Floor(20));  // Two-sided, the way that artists do it.
  floor.colors.assign(4, {Rgb{1, 1, 0.5F}, Rgb{1, 1, 0.5F}, Rgb{1, 1, 0.5F}});
  const Json texture = scene.AddTexture(ByteImage(Int2{2, 2}, {255, 188, 255, 255}));
  scene.Add("floor", floor,
            Matte({0.8F, 0.8F, 0.8F},
                  {{"pbrMetallicRoughness", {{"baseColorTexture", texture}, {"metallicFactor", 0.5}}}}));
  scene.Add("meter", Ceiling({0, 0.5F, 0}, {0.02F, 0.5F, 0.02F}), Matte(kBlack));
  scene.AddSun(kPi, -kUp);
  const Rgb albedo = Rgb{1, SrgbToLinear(188.0F / 255), 0.5F} * 0.8F;
  for (const float metal_bounce : {1.0F, 0.0F}) {
    settings.set_metal_bounce(metal_bounce);
    Bake(0.5);
    ExpectLight({0.001F, 0.5F, 0.001F}, {0.019F, 0.5F, 0.019F}, -kUp, albedo * (0.5F + metal_bounce / 2),
                0.015F);
  }
}

}  // namespace
}  // namespace bakefarm
