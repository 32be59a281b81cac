#pragma once

#include <gtest/gtest.h>

#include "cli/local_farm.h"
#include "cli/settings_file.h"
#include "common/system/files.h"
#include "coordinator/bake.h"
#include "examples/scene_builder.h"
#include "tests/support/baked.h"
#include "tests/support/scratch.h"

namespace bakefarm {

inline examples::Json Unmapped() { return {{"bakefarm_receives_lightmap", false}}; }

// Makes a world large: a heap of over a million triangles, far below all else.
inline void AddBallast(examples::SceneBuilder& scene) {
  const examples::Geometry ball = examples::Sphere(1, 100);
  const uint32_t mesh = scene.AddMesh(ball, examples::Matte({}));
  for (size_t triangles = 0; triangles <= 1'000'000; triangles += ball.positions.size()) {
    scene.AddNode(
        {{"name", "ballast"}, {"mesh", mesh}, {"translation", {4, -3004, 4}}, {"extras", Unmapped()}});
  }
}

// Cubes with no lightmap, each small enough to become part of the far field.
inline void AddCubes(examples::SceneBuilder& scene, Vec3 low, Int3 counts, float side, Rgb albedo = {}) {
  const uint32_t mesh = scene.AddMesh(examples::Cuboid({}, Vec3::All(side)), examples::Matte(albedo));
  for (int z = 0; z < counts.z; ++z) {
    Rect{{}, {counts.x, counts.y}}.ForEach([&](Int2 p) {
      const Vec3 at = low + Int3{p.x, p.y, z}.As<float>() * side;
      scene.AddNode(
          {{"name", "cube"}, {"mesh", mesh}, {"translation", examples::ToJson(at)}, {"extras", Unmapped()}});
    });
  }
}

// Bakes into folders that last for the whole test.
class WorldTest : public testing::Test {
 protected:
  Baked BakeInto(const std::string& folder, const examples::SceneBuilder& scene, const std::string& toml,
                 int threads = 2) {
    scene.Save(scratch / "scene.glb");
    WriteFile(scratch / "bake.toml", toml);
    LocalFarm farm(threads);
    LiveBake live;
    v1::Report report = BakeFile({scratch / "scene.glb"}, ReadSettingsFile(scratch / "bake.toml"),
                                 scratch / folder, farm.GetScheduler(), live);
    tasks_computed = live.controls.progress.Snapshot().tasks_computed();
    Baked baked(scratch / folder);
    baked.report = std::move(report);
    return baked;
  }

  std::map<std::string, Digest> FilesOf(const std::string& folder) const {
    std::map<std::string, Digest> digests;
    for (const auto& entry : std::filesystem::directory_iterator(scratch / folder)) {
      if (entry.is_regular_file()) digests[entry.path().filename()] = ToHex(DigestOf(ReadFile(entry)));
    }
    return digests;
  }

  Scratch scratch;
  uint64_t tasks_computed = 0;
};

}  // namespace bakefarm
