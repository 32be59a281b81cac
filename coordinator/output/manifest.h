#pragma once

#include <string>
#include <vector>

#include "coordinator/gltf/export.h"

namespace bakefarm {

inline constexpr const char* kManifestFile = "manifest.json";
inline constexpr const char* kSceneFile = "scene.glb";
inline constexpr const char* kPreviewFile = "preview.png";
inline constexpr const char* kCheckpointFolder = "checkpoint";

// The output for the input file that has this label.
std::string SceneFileName(const std::string& label);

// Whether a bake might write a file of this name. No such name leaves its folder.
bool IsOutputName(const std::string& name);

// The files that a manifest names, with the manifest itself last. Empty if the text is no manifest.
std::vector<std::string> FilesOfManifest(std::string_view text);

// 1 if the brightest texel suits half floats, or else the power of two that puts it near their top.
float IntensityFor(float brightest);

// docs/output.md gives the format.
class Manifest {
 public:
  Manifest() = default;
  Manifest(const Scene& scene, const WorldAtlas& atlas, const ExportedScenes& exported);

  // Returns the name of the file, as in lightmap_0.exr. The kind bc6h_dds gives bc6h_0.dds.
  std::string AddPageFile(size_t page, const std::string& kind, std::string_view extension);
  void SetOfPage(size_t page, const std::string& key, const nlohmann::ordered_json& value) {
    json_["pages"][page][key] = value;
  }
  nlohmann::ordered_json& PageEntry(size_t page) { return json_["pages"][page]; }
  void AddTile(Int3 cell, const DBox& bounds, const std::vector<uint32_t>& pages);
  // Returns the name of the file, as in probes_0.bin.
  std::string AddTileFile(size_t tile, const std::string& kind, std::string_view extension);
  void SetCamera(const Camera& camera);
  void Set(const std::string& key, const nlohmann::ordered_json& value) { json_[key] = value; }

  std::vector<std::string> SceneFiles() const { return json_.at("scenes"); }
  std::string Text() const { return json_.dump(1) + "\n"; }

 private:
  nlohmann::ordered_json json_;
};

}  // namespace bakefarm
