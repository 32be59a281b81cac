#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/blob/stored_blob.h"
#include "common/scene/scene.h"

namespace bakefarm {

// A point a fraction `t` of the way between two earlier ones.
struct EdgePoint {
  uint32_t a = 0, b = 0;
  double t = 0.5;
};

// Where a mesh's vertices and triangles are in the file, so that it can be written back whole.
struct MeshSource {
  uint32_t gltf_mesh = 0;
  std::string name;
  bool is_skinned = false;
  bool has_other_primitives = true;  // Its points and lines, which only one piece of a cut mesh takes.
  std::vector<uint32_t> primitive_of_triangle;
  std::vector<uint32_t> vertex_counts;  // Of each primitive, in the file. 0 for points and lines.
  // Each vertex is a point. The first points are the file's vertices, each numbered within its primitive,
  // and those made by splitting edges follow.
  std::vector<uint32_t> source_vertex;
  std::vector<EdgePoint> edge_points;
  std::vector<uint32_t> point_of_vertex;  // Empty if the numbers are the same.

  uint32_t PointOf(uint32_t vertex) const {
    return point_of_vertex.empty() ? vertex : point_of_vertex[vertex];
  }

  static auto Fields(auto& self) {
    return std::tie(self.gltf_mesh, self.name, self.is_skinned, self.has_other_primitives,
                    self.primitive_of_triangle, self.vertex_counts, self.source_vertex, self.edge_points,
                    self.point_of_vertex);
  }
};

// A mesh that need not be in memory, with what planning needs at hand.
struct StoredMesh {
  StoredMesh(const Mesh& whole, const MeshSource& origin);

  Stored<Mesh> mesh;  // Its bytes depend only on its content and the numbers of its materials.
  Stored<MeshSource> source;
  std::string name;
  Box bounds;
  uint32_t triangles;
  bool has_authored_uvs;
  std::vector<uint32_t> materials;  // Those that it uses, in order of first use.
};

struct InstanceSource {
  uint32_t node = 0;
  std::string id;  // The path of node names, after the file's label if there are several files.
  bool vertex_lit = false;
  uint32_t file = 0;  // Into LoadedScene::files.
  std::string piece;  // If it is only a piece of the node's mesh, the name of the child that it becomes.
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
  Scene scene;  // With no meshes: its instances name those below.
  std::vector<StoredMesh> meshes;
  std::vector<InstanceSource> instances;  // As in the scene.
  std::optional<Camera> camera;
  // Skinned, morphed, animated or hidden, so kept but not baked.
  int moving_meshes = 0;
  int moving_lamps = 0;
  int left_out_lamps = 0;          // By their settings.
  std::vector<Lamp> unbaked_suns;  // Left out or moving. A daylight sky still follows them.
  bool has_unbaked_glow = false;   // A mesh that is left out or moving has an emissive material.
  std::vector<LampFile> lamp_files;
  std::vector<std::string> lamp_names;  // As in the scene, but for the sun of a sky, which comes last.
  std::vector<DVec3> probe_positions;   // The user's.
  std::vector<std::string> notes;
};

struct PlacedInstance {
  Int3 tile;
  Instance instance;
  InstanceSource source;
};

// Replaces the scene's instances and tiles. Within a tile, the order is kept.
void SetInstances(std::vector<PlacedInstance> instances, ImportedScene& imported);

std::vector<std::vector<uint32_t>> InstancesByMesh(const ImportedScene& imported);

// With every mesh in memory.
Scene WholeScene(const ImportedScene& imported);

}  // namespace bakefarm
