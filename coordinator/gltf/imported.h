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
  std::vector<uint32_t> source_vertex;  // Within its primitive.
  // The vertices after those, made to split long edges: each is halfway between two earlier ones.
  std::vector<std::array<uint32_t, 2>> midpoints;
};

struct InstanceSource {
  uint32_t node = 0;
  std::string id;  // The path of node names.
};

struct ImportedScene {
  Scene scene;
  std::vector<MeshSource> meshes;         // As in the scene.
  std::vector<InstanceSource> instances;  // Likewise.
  std::optional<Camera> camera;
  // Skinned, morphed, animated or hidden, so kept but not baked.
  int moving_meshes = 0;
  int moving_lamps = 0;
};

}  // namespace bakefarm
