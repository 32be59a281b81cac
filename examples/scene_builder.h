#pragma once

#include <filesystem>
#include <string>

#include "common/image/image_codec.h"
#include "coordinator/gltf/document.h"
#include "examples/shapes.h"

namespace bakefarm::examples {

using gltf::Json;

Json ToJson(Vec3 v);
// A material that is not metal. `more` is merged into it.
Json Matte(Rgb albedo, const Json& more = Json::object());
Json Glowing(Rgb emission, Rgb albedo = {});
Json Glass(Rgb tint);
// The "translation" and "rotation" of a light or camera.
Json Aimed(Vec3 from, Vec3 direction);

// Writes small glTF scenes, for the example and the tests. Node 0 is the parent of all the others.
class SceneBuilder {
 public:
  SceneBuilder();

  // A null material means glTF's default.
  uint32_t AddMesh(const Geometry& geometry, const Json& material);
  uint32_t AddNode(Json node);
  uint32_t Add(const std::string& name, const Geometry& geometry, const Json& material) {
    return AddNode({{"name", name}, {"mesh", AddMesh(geometry, material)}});
  }
  void AddLight(Json light, Vec3 position, Vec3 direction = {0, -1, 0});
  void AddSun(float lux, Vec3 direction) {
    AddLight({{"type", "directional"}, {"intensity", lux}}, {}, direction);
  }
  // Returns what a material needs to refer to it.
  Json AddTexture(const ByteImage& image);

  gltf::Document& GetDocument() { return document_; }
  void Save(const std::filesystem::path& file) const;

 private:
  uint32_t Append(const char* array, Json item);
  void UseExtension(const std::string& name);

  gltf::Document document_;
};

}  // namespace bakefarm::examples
