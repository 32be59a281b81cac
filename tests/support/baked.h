#pragma once

#include <filesystem>
#include <vector>

#include "common/atlas/seams.h"
#include "coordinator/bake.h"
#include "examples/scene_builder.h"

namespace bakefarm {

inline constexpr Vec3 kUp{0, 1, 0};

// A bake's output folder, read as an engine would read it.
class Baked {
 public:
  explicit Baked(const std::filesystem::path& folder);
  // Bakes in this process.
  static Baked From(const examples::SceneBuilder& scene, const Settings& settings);
  static Baked From(const examples::SceneBuilder& scene, const std::string& toml);

  // Irradiance / pi at a point of a face with this normal. Throws if there is no such face.
  Rgb LightAt(DVec3 point, Vec3 normal) const;
  PagePoint Locate(DVec3 point, Vec3 normal) const;

  struct Face {
    Corners<DVec3> corners;
    Corners<Vec2> texels;
    uint32_t page;
  };

  gltf::Json manifest;
  gltf::Json scene_json;
  std::vector<Image> pages;
  std::vector<Face> faces;
  v1::Report report;

 private:
  void AddFaces(const gltf::Document& document, size_t file);
};

}  // namespace bakefarm
