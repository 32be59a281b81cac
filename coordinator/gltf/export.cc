#include "coordinator/gltf/export.h"

#include <algorithm>

#include "coordinator/gltf/export_mesh.h"
#include "coordinator/gltf/material_uvs.h"
#include "coordinator/gltf/nodes.h"

namespace bakefarm::gltf {
namespace {

std::array<double, 4> ScaleOffset(const Atlas& atlas, const MeshLayout& layout, size_t sheet,
                                  const Placement& placement) {
  const Int2 border{layout.border, layout.border};
  const auto page = atlas.pages[placement.page].size.As<double>();
  const auto scale = (layout.sheet_sizes[sheet] - border * 2).As<double>() / page;
  const auto offset = (placement.offset + border).As<double>() / page;
  // Rounding must not carry the far side past 1.
  const auto fit = [](double size, double start) {
    return start + size > 1 ? std::nextafter(1 - start, 0.0) : size;
  };
  return {fit(scale.x, offset.x), fit(scale.y, offset.y), offset.x, offset.y};
}

// Marks the meshes that some node outside the bake still needs as they are.
std::vector<bool> MeshesToKeep(const Document& document, const ImportedScene& imported) {
  const Element root = document.Root();
  std::vector<bool> baked(root["nodes"].Count());
  for (size_t i = 0; i < imported.instances.size(); ++i) {
    baked[imported.instances[i].node] = imported.scene.instances[i].traits.IsLightmapped();
  }
  std::vector<bool> keep(root["meshes"].Count());
  for (size_t node = 0; node < baked.size(); ++node) {
    const Element mesh = root["nodes"].At(node)["mesh"];
    if (mesh && !baked[node]) keep[mesh.IndexInto(root["meshes"])] = true;
  }
  return keep;
}

// Returns the first.
uint32_t AddPartNodes(Json& json, uint32_t parent, size_t count) {
  std::vector<Json> parts(count);
  for (size_t i = 0; i < count; ++i) {
    parts[i]["name"] = fmt::format("{}_part{}", json["nodes"][parent].value("name", "node"), i);
  }
  return MoveMeshToChildren(json, parent, std::move(parts));
}

}  // namespace

ExportedScene Export(Document document, const ImportedScene& imported, const Atlas& atlas) {
  Json& json = document.json;
  if (imported.chosen_scene) json["scene"] = *imported.chosen_scene;
  MoveMaterialsOffTexcoord1(document);
  const Json originals = json.value("meshes", Json::array());
  std::vector<bool> slot_taken = MeshesToKeep(document, imported);
  std::vector<std::vector<uint32_t>> meshes_of_layout(atlas.layouts.size());

  ExportedScene exported;
  for (size_t i = 0; i < imported.instances.size(); ++i) {
    if (!imported.scene.instances[i].traits.IsLightmapped()) continue;
    const MeshLayout& layout = atlas.layouts[atlas.instances[i].layout];
    std::vector<uint32_t>& meshes = meshes_of_layout[atlas.instances[i].layout];
    if (meshes.empty()) {
      const uint32_t mesh = imported.scene.instances[i].mesh;
      const uint32_t slot = imported.meshes[mesh].gltf_mesh;
      for (Json& part : ExportMesh(document, originals[slot], imported.scene.meshes[mesh],
                                   imported.meshes[mesh], layout)) {
        meshes.push_back(slot_taken[slot] ? json["meshes"].size() : slot);
        json["meshes"][meshes.back()] = std::move(part);
        slot_taken[slot] = true;
      }
    }
    const uint32_t node = imported.instances[i].node;
    const uint32_t first_node = meshes.size() > 1 ? AddPartNodes(json, node, meshes.size()) : node;
    for (uint32_t sheet = 0; sheet < meshes.size(); ++sheet) {
      const Placement& placement = atlas.placements[atlas.instances[i].first_placement + sheet];
      MappedNode mapped{imported.instances[i].id, first_node + sheet, placement.page,
                        ScaleOffset(atlas, layout, sheet, placement)};
      if (meshes.size() > 1) mapped.id += "/" + json["nodes"][mapped.node]["name"].get<std::string>();
      json["nodes"][mapped.node]["mesh"] = meshes[sheet];
      exported.nodes.push_back(std::move(mapped));
    }
  }
  std::ranges::sort(exported.nodes, {}, &MappedNode::node);
  exported.glb = EncodeGlb(std::move(document));
  return exported;
}

}  // namespace bakefarm::gltf
