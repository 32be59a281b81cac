#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/image/image_codec.h"
#include "common/probes/probe_volume.h"
#include "common/system/files.h"
#include "coordinator/gltf/document.h"

namespace bakefarm::engines {

struct BakedInstance {
  std::string id;
  uint32_t scene = 0, node = 0, page = 0;
  Vector2<double> scale, offset;

  Vec2 PageUv(Vec2 uv) const { return (uv.As<double>() * scale + offset).As<float>(); }
};

struct BakedPage {
  Int2 size;
  std::map<std::string, std::vector<std::string>, std::less<>> files;  // By their key in the manifest.
  std::vector<BakedInstance> instances;
};

// A light whose direct light the lightmaps hold, or else a mixed one.
struct BakedLight {
  std::string id;
  int mask_channel = -1;  // Only mixed lights have one.

  bool IsMixed() const { return mask_channel >= 0; }
};

// A finished bake, read from its folder as it is needed. Whatever is wrong with it throws InputError.
class BakedOutput {
 public:
  BakedOutput(const std::filesystem::path& folder, float exposure);

  std::string Read(const std::string& name) const;
  gltf::Document ReadScene(size_t scene) const;
  ProbeVolume ReadProbes(const std::string& name) const;

  // Whether the pages have files under this key.
  bool Has(std::string_view key) const { return !pages.empty() && pages[0].files.contains(key); }
  const std::string& FileOf(size_t page, std::string_view key, size_t index = 0) const;
  // These give the stored values.
  Image ReadFloats(size_t page, std::string_view key, size_t index = 0) const;
  ByteImage ReadBytes(size_t page, std::string_view key) const;
  // Irradiance / pi, times the exposure.
  Image ReadLight(size_t page) const;

  float intensity = 1;
  std::vector<std::string> scenes, probe_files;
  std::vector<BakedPage> pages;
  std::vector<std::vector<BakedInstance>> instances_of_scene;
  std::map<std::string, BakedLight> lights;  // By id.
  // What the ids of lights start with, by the name of their scene file. Empty in a bake of one file.
  std::map<std::string, std::string> light_prefixes;
  bool lists_lights = false;  // Bakes of release 0.2 do not.

 private:
  void ReadManifest(const gltf::Element& manifest);
  template <typename Decode>
  auto ReadImage(size_t page, const std::string& name, Decode decode) const;

  std::filesystem::path folder_;
  FolderLock lock_;
  float exposure_;
};

float BrightestOf(const Image& light);

}  // namespace bakefarm::engines
