// Each type of light against its closed form.

#include <absl/strings/escaping.h>

#include "tests/lighting/lit_floor.h"

namespace bakefarm {
namespace {

class Lamps : public LitFloor {
 protected:
  // Linear in both angles, so that interpolating it is exact.
  static float Candela(float horizontal, float vertical) { return (100 - vertical) * (1 + horizontal / 90); }
  static std::string Profile() { return IesText(1, {0, 90, 180}, {0, 45, 90}, Candela); }

  // For a lamp that points down, with its X along the world's.
  static float FromProfile(Vec3 source, Vec3 point) {
    const Vec3 d = Normalize(point - source);
    return Candela(std::abs(std::atan2(d.z, d.x)) * 180 / kPi, std::acos(-d.y) * 180 / kPi) *
           FromOneCandela(source, point);
  }

  // Red on the left and green on the right, with blue in the upper row.
  void WriteImage() const {
    ByteImage image(Int2{2, 2});
    image.cells = {{255, 0, 255, 255}, {0, 255, 255, 255}, {255, 0, 0, 255}, {0, 255, 0, 255}};
    WriteFile(scratch / "image.png", EncodePng(image));
  }

  // A sun from overhead, past the straight edge of a roof. The share of its disc in view is a circle's
  // segment.
  void ExpectPenumbra(float angle_deg, float height) {
    scene.Add("Roof", Quad({-20, height, -20}, {20, 0, 0}, {0, 0, 40}), Matte({}));
    scene.AddSun(kPi, {0, -1, 0});
    Bake(fmt::format("object = [{{name = 'Roof', receives_lightmap = false}}, {{name = 'node', angle = {}}}]",
                     angle_deg),
         0.04);
    const float reach = height * std::tan(angle_deg * kPi / 360);
    ExpectWithinOnePercent(
        [&](Vec3 p) {
          const float x = std::clamp(p.x / reach, -1.0F, 1.0F);
          return Rgb::All(0.5F + (std::asin(x) + x * std::sqrt(1 - x * x)) / kPi);
        },
        1.2F * reach);
  }
};

TEST_F(Lamps, Point) {
  Bake("light = [{type = 'point', intensity = 7, color = [1, 0.5, 0], position = [0.5, 1, 0]}]");
  ExpectWithinOnePercent([](Vec3 p) { return Rgb{7, 3.5F, 0} * FromOneCandela({0.5F, 1, 0}, p); });
}

TEST_F(Lamps, Spot) {
  Bake("light = [{type = 'spot', intensity = 7, angle = 80, inner_angle = 40, position = [0, 2, 0]}]");
  ExpectWithinOnePercent([](Vec3 p) {
    const float outer = std::cos(40 * kPi / 180);
    const float inside = (2 / Length(p - Vec3{0, 2, 0}) - outer) / (std::cos(20 * kPi / 180) - outer);
    return Rgb::All(7 * Square(std::clamp(inside, 0.0F, 1.0F)) * FromOneCandela({0, 2, 0}, p));
  });
}

TEST_F(Lamps, RectangleFlushWithACeiling) {
  scene.Add("Ceiling", Flipped(Floor(2, 0.6F)), Matte({}));
  Json node = Aimed({0, 0.6F, 0}, {0, -1, 0});
  node["extras"] = {{"bakefarm_type", "rectangle"},
                    {"bakefarm_intensity", 6},
                    {"bakefarm_width", 2},
                    {"bakefarm_height", 0.5}};
  scene.AddNode(node);
  Bake();
  ExpectWithinOnePercent([](Vec3 p) {
    return Rgb::All(
        6 * FormFactorOf({{-1, 0.6F, -0.25F}, {1, 0.6F, -0.25F}, {1, 0.6F, 0.25F}, {-1, 0.6F, 0.25F}}, p));
  });
}

TEST_F(Lamps, UprightRectangleShinesOneWay) {
  Bake(
      "light = [{type = 'rectangle', intensity = 1, width = 0.5, position = [0, 1, -1], direction = [0, 0, "
      "1]}]");
  ExpectWithinOnePercent([](Vec3 p) {
    return Rgb::All(
        p.z < -1
            ? 0
            : 4 * FormFactorOf(
                      {{-0.25F, 0.75F, -1}, {0.25F, 0.75F, -1}, {0.25F, 1.25F, -1}, {-0.25F, 1.25F, -1}}, p));
  });
}

TEST_F(Lamps, Disc) {
  Bake("light = [{type = 'disc', intensity = 5, radius = 0.4, position = [0, 1, 0]}]");
  ExpectWithinOnePercent([](Vec3 p) {
    const float aside = Dot(p, p);
    const float form_factor =
        (1 - (1 + aside - 0.16F) / std::sqrt(Square(1 + aside + 0.16F) - 4 * aside * 0.16F)) / 2;
    return Rgb::All(5 / (kPi * 0.16F) * form_factor);
  });
}

TEST_F(Lamps, SphereIsNotShadowedByTheBulbInsideIt) {
  scene.AddNode({{"mesh", scene.AddMesh(Sphere(0.3F, 8), Matte({}))}, {"translation", {0, 1, 0}}});
  Bake("light = [{type = 'sphere', intensity = 5, radius = 0.5, position = [0, 1, 0]}]");
  ExpectWithinOnePercent([](Vec3 p) { return Rgb::All(5 * FromOneCandela({0, 1, 0}, p)); });
}

TEST_F(Lamps, SphereHalfBelowTheHorizon) {
  Bake("light = [{type = 'sphere', intensity = 5, radius = 2, position = [5, 0, 0]}]");
  ExpectWithinOnePercent([](Vec3 p) {
    const float angle = std::asin(2 / Length(p - Vec3{5, 0, 0}));
    return Rgb::All(5 / (4 * kPi) * (angle - std::sin(angle) * std::cos(angle)) / kPi);
  });
}

TEST_F(Lamps, NarrowSunsPenumbra) { ExpectPenumbra(4, 20); }
TEST_F(Lamps, WideSunsPenumbra) { ExpectPenumbra(15, 10); }

TEST_F(Lamps, IesProfile) {
  WriteFile(scratch / "lamp.ies", Profile());
  Bake("light = [{ies = 'lamp.ies', position = [0, 1.5, 0]}]");
  ExpectWithinOnePercent([](Vec3 p) { return Rgb::All(FromProfile({0, 1.5F, 0}, p)); });
}

TEST_F(Lamps, IesProfileOfTheExtension) {
  GltfJson()["extensions"]["EXT_lights_ies"]["lights"] = {
      {{"uri", "data:application/x-ies-lm-63;base64," + absl::Base64Escape(Profile())}}};
  GltfJson()["extensionsUsed"] = GltfJson()["extensionsRequired"] = {"EXT_lights_ies"};
  Json node = Aimed({0, 1.5F, 0}, {0, -1, 0});
  node["rotation"] = {-std::sqrt(0.5), 0, 0, std::sqrt(0.5)};
  node["extensions"]["EXT_lights_ies"] = {{"light", 0}, {"multiplier", 2}, {"color", {1, 0.5, 0}}};
  scene.AddNode(node);
  Bake();
  ExpectWithinOnePercent([](Vec3 p) { return Rgb{2, 1, 0} * FromProfile({0, 1.5F, 0}, p); });
}

TEST_F(Lamps, TheExtensionsProfilesAreEmbeddedForTheOutput) {
  WriteFile(scratch / "my lamp.ies", Profile());
  GltfJson()["extensions"]["EXT_lights_ies"]["lights"] = {{{"uri", "my%20lamp.ies"}}};
  EXPECT_EQ(Load().files[0].document.json["extensions"]["EXT_lights_ies"]["lights"][0]["uri"],
            "data:application/x-ies-lm-63;base64," + absl::Base64Escape(Profile()));
}

TEST_F(Lamps, AnIntensitySetsAProfilesPeak) {
  WriteFile(scratch / "lamp.ies", Profile());
  scene.AddLight({{"type", "point"}, {"intensity", 9}, {"extras", {{"bakefarm_ies", "//lamp.ies"}}}},
                 {0, 1, 0});
  EXPECT_EQ(Load().imported.scene.lamps[0].intensity.x, 300);
  EXPECT_EQ(Load("object = [{name = '*', intensity = 5}]").imported.scene.lamps[0].intensity.x, 5);
}

TEST_F(Lamps, OnlyTheUserMayNameAFileOutsideTheScenesFolder) {
  const Scratch elsewhere;
  WriteFile(elsewhere / "lamp.ies", Profile());
  scene.AddLight({{"type", "point"}, {"extras", {{"bakefarm_ies", elsewhere / "lamp.ies"}}}}, {0, 1, 0});
  ExpectRefusal("", "outside the scene's folder");
  EXPECT_EQ(Load(fmt::format("object = [{{name = '*', ies = '{}'}}]", (elsewhere / "lamp.ies").string()))
                .imported.scene.profiles.size(),
            1U);
}

TEST_F(Lamps, SpotProjectsATexture) {
  WriteImage();
  Bake(
      "light = [{type = 'spot', intensity = 4, inner_angle = 90, texture = 'image.png', position = [0, 3, "
      "0]}]");
  ExpectWithinOnePercent([](Vec3 p) {
    const auto ramp = [](float v) { return std::clamp(0.5F + v / 3, 0.0F, 1.0F); };
    return Rgb{ramp(-p.x), ramp(p.x), ramp(-p.z)} * (4 * FromOneCandela({0, 3, 0}, p));
  });
}

TEST_F(Lamps, SunRepeatsATexture) {
  WriteImage();
  Bake("light = [{type = 'sun', intensity = 3.14159, width = 2, texture = 'image.png'}]");
  ExpectWithinOnePercent([](Vec3 p) {
    const auto wave = [](float v) { return 0.5F + std::asin(std::sin(v * kPi)) / kPi; };
    return Rgb{wave(-p.x), wave(p.x), wave(-p.z)};
  });
}

TEST_F(Lamps, RectangleShowsATexture) {
  WriteImage();
  Bake(
      "light = [{type = 'rectangle', intensity = 16, width = 4, texture = 'image.png', position = [0, 0.02, "
      "0]}]");
  ExpectWithinOnePercent(
      [](Vec3 p) {
        const auto ramp = [](float v) { return std::clamp(0.5F + v / 2, 0.0F, 1.0F); };
        return Rgb{ramp(p.x), ramp(-p.x), ramp(-p.z)};
      },
      1.5F);
}

TEST_F(Lamps, MistakesAreRefusedByName) {
  ExpectRefusal("light = [{name = 'Desk', type = 'point'}]", "\"Desk\": needs an intensity");
  ExpectRefusal("light = [{intensity = 1, width = 2}]", "takes no width");
  ExpectRefusal("light = [{type = 'sun', intensity = 1, direction = [0, 0, 0]}]", "has no direction");
  ExpectRefusal("light = [{intensity = 1, position = [0, 1]}]", "needs 3");
  ExpectRefusal("light = [{ies = 'gone.ies'}]", "gone.ies: cannot be read");
}

struct Source {
  const char* name;
  const char* settings;  // {0} stands for the mode, and {1} for the multiplier.
};

class Shares : public LitFloor, public testing::WithParamInterface<Source> {
 protected:
  // The light on a grey floor, and on the underside of a black plate that sees only the floor.
  Vec2 BakeWith(const char* mode, float bounce, const std::string& more = "") {
    Bake(more + fmt::format(fmt::runtime(GetParam().settings), mode, bounce), 0.1);
    Vec2 sum;
    Rect{{}, {8, 8}}.ForEach([&](Int2 cell) {
      const Vec2 at = CenterOf(cell) * 0.1F;
      sum = sum +
            Vec2{LightAt({at.x + 1, 0.01F, at.y}).x, LightAt({at.x - 0.9F, 0.5F, at.y - 0.9F}, -kUpward).x};
    });
    return sum * (1.0F / 64);
  }
};

TEST_P(Shares, DirectAndBouncedLightAreBakedApart) {
  scene.Add("Grey", Floor(2, 0.01F), Matte(Rgb::All(0.5F)));
  const uint32_t plate =
      scene.Add("Plate", Quad({-0.9F, 0.5F, -0.9F}, {0.8F, 0, 0}, {0, 0, 0.8F}), Matte({}));
  GltfJson()["nodes"][plate]["extras"] = {{"bakefarm_casts_shadows", false}};
  if (std::string(GetParam().name) == "Emitter") scene.Add("Glow", Flipped(Floor(1, 2)), Glowing({3, 3, 3}));
  const Vec2 full = BakeWith("full", 1);
  ASSERT_GT(full.y, 0.01);
  const Vec2 tripled = BakeWith("full", 3);
  EXPECT_NEAR(tripled.x / full.x, 1, 0.01);
  EXPECT_NEAR(tripled.y / full.y, 3, 0.06);
  for (const char* cache : {"", "bounce_cache = false\n"}) {
    const Vec2 bounce_only = BakeWith("bounce", 1, cache);
    EXPECT_LT(bounce_only.x / full.x, 1e-3);
    EXPECT_NEAR(bounce_only.y / full.y, 1, 0.02);
  }
  EXPECT_LT(BakeWith("off", 1).x, 1e-6);
}

INSTANTIATE_TEST_SUITE_P(
    Sources, Shares,
    testing::Values(
        Source{"Sun", "light = [{{type = 'sun', intensity = 3, mode = '{}', bounce = {}}}]"},
        Source{"Disc",
               "light = [{{type = 'disc', intensity = 9, position = [0, 2, 0], mode = '{}', bounce = {}}}]"},
        Source{"Emitter", "object = [{{name = 'Glow', mode = '{}', bounce = {}}}]"}),
    [](const testing::TestParamInfo<Source>& source) { return source.param.name; });

}  // namespace
}  // namespace bakefarm
