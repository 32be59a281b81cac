#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <memory>

#include "cli/settings_file.h"
#include "tests/support/baked.h"
#include "tests/support/scratch.h"

namespace bakefarm {

using namespace examples;

// A black floor, 4 m across, under whatever a test adds. Its light is direct only.
class LitFloor : public testing::Test {
 protected:
  static constexpr Vec3 kUpward{0, 1, 0};

  LitFloor() { scene.Add("Floor", Floor(2), Matte({})); }

  Json& GltfJson() { return scene.GetDocument().json; }

  // Paths are relative to `scratch`.
  Settings Parsed(const std::string& toml) const {
    WriteFile(scratch / "bake.toml", toml);
    return ReadSettingsFile(scratch / "bake.toml");
  }

  void Bake(const std::string& toml = "", double texel_size_m = 0.05) {
    Settings settings = Parsed(toml);
    settings.set_texel_size(texel_size_m);
    baked = std::make_unique<Baked>(Baked::From(scene, settings));
  }

  LoadedScene Load(const std::string& toml = "") const {
    scene.Save(scratch / "scene.glb");
    const Settings settings = Parsed(toml);
    DiskFiles files = FilesFor(scratch / "scene.glb", settings);
    return LoadScene(files, scratch / "scene.glb", settings);
  }

  void ExpectRefusal(const std::string& toml, const std::string& words) const {
    try {
      Load(toml);
      ADD_FAILURE() << "no complaint with " << words;
    } catch (const InputError& error) {
      EXPECT_NE(std::string(error.what()).find(words), std::string::npos) << error.what();
    }
  }

  Rgb LightAt(Vec3 point, Vec3 normal = kUpward) const { return baked->LightAt(point.As<double>(), normal); }

  // The error summed over random points of a level square is under 1% of the light summed over them.
  void ExpectWithinOnePercent(const std::function<Rgb(Vec3)>& expected, float half_side = 1.9F,
                              float height = 0, Vec3 normal = kUpward) {
    Random random(1);
    float error = 0;
    float light = 0;
    for (int i = 0; i < 400; ++i) {
      const Vec3 point = random.Within({-half_side, height, -half_side}, {half_side, height, half_side});
      error += Brightness(Abs(LightAt(point, normal) - expected(point)));
      light += Brightness(expected(point));
    }
    RecordProperty(fmt::format("error_percent_{}", ++comparisons_),
                   fmt::format("{:.3f}", 100 * error / light));
    EXPECT_LT(error / light, 0.01) << "comparison " << comparisons_;
  }

  // What a point source of 1 cd gives the floor.
  static float FromOneCandela(Vec3 source, Vec3 point) {
    return (source.y - point.y) / std::pow(Length(source - point), 3.0F) / kPi;
  }

  // The share of the floor's light that comes from a polygon wholly above it, by Lambert's formula.
  static float FormFactorOf(const std::vector<Vec3>& corners, Vec3 point) {
    double sum = 0;
    for (size_t i = 0; i < corners.size(); ++i) {
      const DVec3 a = Normalize((corners[i] - point).As<double>());
      const DVec3 b = Normalize((corners[(i + 1) % corners.size()] - point).As<double>());
      sum += std::acos(Dot(a, b)) * Normalize(Cross(a, b)).y;
    }
    return static_cast<float>(std::abs(sum) / (2 * std::numbers::pi));
  }
  static std::vector<Vec3> LevelSquare(float half_side, float height) {
    return {{-half_side, height, -half_side},
            {half_side, height, -half_side},
            {half_side, height, half_side},
            {-half_side, height, half_side}};
  }

  Scratch scratch;
  SceneBuilder scene;
  std::unique_ptr<Baked> baked;

 private:
  int comparisons_ = 0;
};

// An IES file of one type, with `candela(horizontal, vertical)` at these angles.
inline std::string IesText(int type, const std::vector<float>& horizontal, const std::vector<float>& vertical,
                           const std::function<float(float, float)>& candela) {
  std::string text =
      fmt::format("IESNA:LM-63-2002\n[TEST] made up\nTILT=NONE\n1 -1 1 {} {} {} 2 0 0 0\n1 1 10\n",
                  vertical.size(), horizontal.size(), type);
  for (const float angle : vertical) text += fmt::format("{} ", angle);
  for (const float angle : horizontal) text += fmt::format("\n{}", angle);
  for (const float h : horizontal) {
    for (const float v : vertical) text += fmt::format(" {}", candela(h, v));
  }
  return text + "\n";
}

}  // namespace bakefarm
