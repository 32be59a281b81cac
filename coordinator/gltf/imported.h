#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/scene/scene.h"

namespace bakefarm {

// Where a mesh's vertices and triangles are in the file, so that it can be written back whole.
struct MeshSource {
  uint32_t gltf_mesh = 0;
  std::string name;
  std::vector<uint32_t> primitive_of_triangle;
  std::vector<uint32_t> vertex_counts;  // Of each primitive, in the file. 0 for points and lines.
  std::vector<uint32_t> source_vertex;  // Within its primitive.
  // The vertices after those, made to split long edges: each is halfway between two earlier ones.
  std::vector<std::array<uint32_t, 2>> midpoints;
};

struct InstanceSource {
  uint32_t node = 0;
  std::string id;  // The path of node names.
  bool vertex_lit = false;
};

// A file that a lamp names, and that is yet to be read.
struct LampFile {
  enum class Use : uint8_t { kProfile, kImage };

  uint32_t lamp = 0;
  Use use = Use::kProfile;
  std::string name;
  bool named_by_user = false;     // Or else by the scene, relative to its folder.
  uint32_t gltf_profile = kNone;  // In place of a name: into the lights of EXT_lights_ies.
  bool gives_intensity = false;   // The lamp's own is then only a tint.
  std::string owner;              // For complaints.
};

struct ImportedScene {
  Scene scene;
  std::vector<MeshSource> meshes;         // As in the scene.
  std::vector<InstanceSource> instances;  // Likewise.
  std::optional<Camera> camera;
  // Skinned, morphed, animated or hidden, so kept but not baked.
  int moving_meshes = 0;
  int moving_lamps = 0;
  int left_out_lamps = 0;                // By their settings.
  std::vector<Lamp> unbaked_suns;        // Left out or moving. A daylight sky still follows them.
  bool has_unbaked_glow = false;         // A mesh that is left out or moving has an emissive material.
  std::optional<uint32_t> chosen_scene;  // If the settings chose one.
  std::vector<LampFile> lamp_files;
  std::vector<std::string> lamp_names;  // As in the scene, but for the sun of a sky, which comes last.
  std::vector<std::string> notes;
};

}  // namespace bakefarm
