#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "coordinator/import/load_scene.h"
#include "examples/scene_builder.h"
#include "tests/support/scratch.h"

namespace bakefarm {

// Loads scenes from a scratch folder, as a bake does.
class SceneFiles : public testing::Test {
 protected:
  void Put(const std::string& name, std::string_view bytes) const {
    std::filesystem::create_directories((scratch / name).parent_path());
    WriteFile(scratch / name, bytes);
  }

  LoadedScene Load(const std::string& name, std::string_view bytes) const {
    Put(name, bytes);
    DiskFiles files = FilesFor(scratch / name, settings);
    return LoadScene(files, scratch / name, settings);
  }
  LoadedScene Load(examples::SceneBuilder scene) const {
    return Load("scene.glb", gltf::EncodeGlb(scene.GetDocument()));
  }

  std::string Refusal(const std::string& name, std::string_view bytes) const {
    try {
      Load(name, bytes);
    } catch (const InputError& error) {
      return error.what();
    }
    return "no refusal";
  }

  // Each as "kind object".
  static std::vector<std::string> Found(const LoadedScene& loaded) {
    std::vector<std::string> found;
    for (const v1::Finding& finding : loaded.report.findings()) {
      if (finding.kind() != "no_light") found.push_back(finding.kind() + " " + finding.object());
    }
    return found;
  }

  static std::vector<Corners<DVec3>> WorldTriangles(const LoadedScene& loaded) {
    const Scene scene = WholeScene(loaded.imported);
    std::vector<Corners<DVec3>> triangles;
    for (const Instance& instance : scene.instances) {
      for (size_t t = 0; t < scene.meshes[instance.mesh].triangles.size(); ++t) {
        triangles.push_back(WorldTriangle(scene, instance, t));
      }
    }
    return triangles;
  }

  Scratch scratch;
  Settings settings;
};

}  // namespace bakefarm
