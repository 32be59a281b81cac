#pragma once

#include <gmock/gmock.h>

#include "cli/local_farm.h"
#include "tests/layers/baked_layers.h"
#include "tests/lighting/lit_floor.h"

namespace bakefarm {

inline float DegreesBetween(Vec3 a, Vec3 b) { return std::atan2(Length(Cross(a, b)), Dot(a, b)) * 180 / kPi; }

// A LitFloor whose output folders are kept.
class LayeredFloor : public LitFloor {
 protected:
  BakedLayers BakeInto(const std::string& folder, const std::string& toml, double texel_size_m = 0.05,
                       int threads = 2) {
    Settings settings = Parsed(toml);
    settings.set_texel_size(texel_size_m);
    scene.Save(scratch / "scene.glb");
    LocalFarm farm(threads);
    LiveBake live;
    report = BakeFile(scratch / "scene.glb", settings, scratch / folder, farm.GetScheduler(), live);
    return BakedLayers(scratch / folder);
  }

  static std::vector<Vec3> FloorPoints(float half_side = 1.9F) {
    Random random(1);
    std::vector<Vec3> points(200);
    for (Vec3& point : points) point = random.Within({-half_side, 0, -half_side}, {half_side, 0, half_side});
    return points;
  }

  // The error summed over the floor, as a share of what is expected there. The test's report keeps it.
  static float ErrorOf(const char* name, const std::function<Rgb(Vec3)>& got,
                       const std::function<Rgb(Vec3)>& expected) {
    float error = 0;
    float light = 0;
    for (const Vec3 point : FloorPoints()) {
      error += Brightness(Abs(got(point) - expected(point)));
      light += Brightness(expected(point));
    }
    RecordProperty(name, fmt::format("{:.2f}%", 100 * error / light));
    return error / light;
  }

  // The largest that `measure` is anywhere on the floor.
  static float WorstOf(const char* name, const std::function<float(Vec3)>& measure) {
    float worst = 0;
    for (const Vec3 point : FloorPoints()) worst = std::max(worst, measure(point));
    RecordProperty(name, fmt::format("{:.4f}", worst));
    return worst;
  }

  v1::Report report;
};

}  // namespace bakefarm
