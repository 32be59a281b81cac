#include "coordinator/gltf/export.h"

#include <algorithm>

#include "coordinator/gltf/export_mesh.h"
#include "coordinator/gltf/material_uvs.h"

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
  for (const InstanceSource& instance : imported.instances) baked[instance.node] = true;
  std::vector<bool> keep(root["meshes"].Count());
  for (size_t node = 0; node < baked.size(); ++node) {
    const Element mesh = root["nodes"].At(node)["mesh"];
    if (mesh && !baked[node]) keep[mesh.IndexInto(root["meshes"])] = true;
  }
  return keep;
}

uint32_t AddPartNode(Json& json, uint32_t parent, const std::string& name) {
  const uint32_t node = json["nodes"].size();
  json["nodes"].push_back({{"name", name}});
  json["nodes"][parent]["children"].push_back(node);
  json["nodes"][parent].erase("mesh");
  return node;
}

}  // namespace

ExportedScene Export(Document document, const ImportedScene& imported, const Atlas& atlas) {
  Json& json = document.json;
  MoveMaterialsOffTexcoord1(document);
  const Json originals = json.value("meshes", Json::array());
  std::vector<bool> slot_taken = MeshesToKeep(document, imported);
  std::vector<std::vector<uint32_t>> meshes_of_layout(atlas.layouts.size());

  ExportedScene exported;
  for (size_t i = 0; i < imported.instances.size(); ++i) {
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
    for (size_t sheet = 0; sheet < meshes.size(); ++sheet) {
      const Placement& placement = atlas.placements[atlas.instances[i].first_placement + sheet];
      MappedNode mapped{imported.instances[i].id, imported.instances[i].node, placement.page,
                        ScaleOffset(atlas, layout, sheet, placement)};
      if (meshes.size() > 1) {
        const std::string name =
            fmt::format("{}_part{}", json["nodes"][mapped.node].value("name", "node"), sheet);
        mapped.node = AddPartNode(json, mapped.node, name);
        mapped.id += "/" + name;
      }
      json["nodes"][mapped.node]["mesh"] = meshes[sheet];
      exported.nodes.push_back(std::move(mapped));
    }
  }
  std::ranges::sort(exported.nodes, {}, &MappedNode::node);
  exported.glb = EncodeGlb(std::move(document));
  return exported;
}

}  // namespace bakefarm::gltf
