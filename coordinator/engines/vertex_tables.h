#pragma once

#include <filesystem>
#include <optional>

#include "coordinator/engines/baked_scene.h"

namespace bakefarm::engines {

// How to make one baked primitive from the source's. Charts split vertices, so it has more of them.
struct VertexTable {
  std::vector<uint32_t> source_vertices;  // For each baked vertex.
  std::vector<Vec3> positions;
  std::vector<Vec2> lightmap_uvs;
  std::vector<uint32_t> corners;
};

// The meshes of a file that was baked, found by their triangles.
class SourceMeshes {
 public:
  explicit SourceMeshes(const std::filesystem::path& file);

  // A table for each primitive. Nothing if the bake has cut the node's triangles, or parted its mesh.
  std::optional<std::vector<VertexTable>> TablesFor(const gltf::Document& baked, uint32_t node) const;

 private:
  gltf::Document document_;
  std::vector<std::string> shape_of_node_;
  std::map<std::string, uint32_t> node_of_shape_;
};

}  // namespace bakefarm::engines
