#pragma once

#include <gmock/gmock.h>

#include <memory>

#include "cli/local_farm.h"
#include "cli/settings_file.h"
#include "common/probes/probe_lookup.h"
#include "common/system/files.h"
#include "coordinator/probes/read_probes.h"
#include "tests/support/baked.h"
#include "tests/support/scratch.h"

namespace bakefarm {

using namespace examples;

// Bakes whatever a test adds, and keeps the folder.
class ProbedScene : public testing::Test {
 protected:
  void Bake(const std::string& toml, int threads = 2) {
    scene.Save(scratch / "scene.glb");
    WriteFile(scratch / "bake.toml", toml);
    std::filesystem::remove_all(out);
    LocalFarm farm(threads);
    LiveBake live;
    BakeFile(scratch / "scene.glb", ReadSettingsFile(scratch / "bake.toml"), out, farm.GetScheduler(), live);
  }

  void BakeProbes(const std::string& toml = "", double texel_size_m = 0.15) {
    Bake(fmt::format("outputs = ['probes']\ntexel_size = {}\n{}", texel_size_m, toml));
    field = std::make_unique<ProbeField>(ProbeFilesOf(out));
  }

  float LightAt(Vec3 point, Vec3 normal = kUp) {
    return Brightness(field->LightAt(point.As<double>(), normal));
  }
  ProbeVolume FirstVolume() const { return ProbeVolume::Read(ReadFile(out / "probes_0.bin")); }

  // Anywhere in a box, and often just `gap` from one or more of its sides.
  Vec3 PointIn(const Box& box, float gap) {
    const Box inner = box.Grown(-gap);
    const Vec3 reach = inner.Size() * 0.2F;
    return Min(Max(random.Within(inner.low - reach, inner.high + reach), inner.low), inner.high);
  }

  Scratch scratch;
  std::filesystem::path out = scratch / "out";
  SceneBuilder scene;
  std::unique_ptr<ProbeField> field;
  Random random{1};
};

}  // namespace bakefarm
