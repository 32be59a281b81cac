#include "coordinator/gltf/imported.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

namespace bakefarm {

StoredMesh::StoredMesh(const Mesh& whole, const MeshSource& origin)
    : mesh(whole),
      source(origin),
      name(origin.name),
      bounds(BoundsOf(whole)),
      triangles(whole.triangles.size()),
      has_authored_uvs(!whole.authored_lightmap_uvs.empty()) {
  absl::flat_hash_set<uint32_t> seen;
  uint32_t last = kNone;
  for (const uint32_t material : whole.materials) {
    if (std::exchange(last, material) != material && seen.insert(material).second) {
      materials.push_back(material);
    }
  }
}

void SetInstances(std::vector<PlacedInstance> instances, ImportedScene& imported) {
  std::ranges::stable_sort(instances, {}, &PlacedInstance::tile);
  Scene& scene = imported.scene;
  scene.tiles.clear();
  scene.instances.clear();
  imported.instances.clear();
  for (PlacedInstance& placed : instances) {
    if (scene.tiles.empty() || scene.tiles.back() != placed.tile) scene.tiles.push_back(placed.tile);
    placed.instance.tile = scene.tiles.size() - 1;
    scene.instances.push_back(placed.instance);
    imported.instances.push_back(std::move(placed.source));
  }
}

std::vector<std::vector<uint32_t>> InstancesByMesh(const ImportedScene& imported) {
  std::vector<std::vector<uint32_t>> by_mesh(imported.meshes.size());
  for (uint32_t i = 0; i < imported.scene.instances.size(); ++i) {
    by_mesh[imported.scene.instances[i].mesh].push_back(i);
  }
  return by_mesh;
}

Scene WholeScene(const ImportedScene& imported) {
  Scene scene = imported.scene;
  for (const StoredMesh& stored : imported.meshes) scene.meshes.push_back(stored.mesh.Load());
  return scene;
}

}  // namespace bakefarm
