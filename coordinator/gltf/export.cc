#include "coordinator/gltf/export.h"

#include <algorithm>
#include <map>

#include "coordinator/gltf/export_mesh.h"
#include "coordinator/gltf/material_uvs.h"
#include "coordinator/gltf/nodes.h"

namespace bakefarm::gltf {
namespace {

std::array<double, 4> ScaleOffset(Int2 sheet_size, Int2 border, Int2 place, Int2 page_size) {
  const auto page = page_size.As<double>();
  const auto scale = (sheet_size - border * 2).As<double>() / page;
  const auto offset = (place + border).As<double>() / page;
  // Rounding must not carry the far side past 1.
  const auto fit = [](double size, double start) {
    return start + size > 1 ? std::nextafter(1 - start, 0.0) : size;
  };
  return {fit(scale.x, offset.x), fit(scale.y, offset.y), offset.x, offset.y};
}

// Marks the meshes that some node outside the bake still needs as they are.
std::vector<bool> MeshesToKeep(const Element& root, const ImportedScene& imported,
                               std::span<const uint32_t> instances) {
  std::vector<bool> baked(root["nodes"].Count());
  for (const uint32_t instance : instances) baked[imported.instances[instance].node] = true;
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

class SceneExporter {
 public:
  SceneExporter(const Document& document, const ImportedScene& imported, const WorldAtlas& atlas,
                std::span<const uint32_t> instances, GlbWriter& writer)
      : imported_(imported),
        atlas_(atlas),
        writer_(writer),
        json_(writer.GetJson()),
        accessors_(document.accessors),
        slot_taken_(MeshesToKeep(document.Root(), imported, instances)) {
    MoveMaterialsOffTexcoord1(json_);
    originals_ = json_.value("meshes", Json::array());
  }

  // Takes a node's one instance, or all its pieces.
  void AddNode(std::span<const uint32_t> instances, std::vector<MappedNode>& mapped) {
    const InstanceSource& first = imported_.instances[instances[0]];
    uint32_t node = first.node;
    if (!first.piece.empty()) {
      std::vector<Json> children;
      for (const uint32_t instance : instances) {
        children.emplace_back()["name"] = imported_.instances[instance].piece;
      }
      node = MoveMeshToChildren(json_, node, std::move(children));
    }
    for (const uint32_t instance : instances) AddInstance(instance, node++, mapped);
  }

 private:
  struct Written {
    std::vector<uint32_t> meshes;  // One for each sheet.
    int border = 0;
  };

  const Written& MeshesFor(uint32_t mesh, uint32_t layout_index) {
    const auto [known, added] = written_.try_emplace({mesh, layout_index});
    Written& written = known->second;
    if (!added) return written;
    const MeshLayout layout = atlas_.layouts[layout_index].layout.Load();
    const MeshSource source = imported_.meshes[mesh].source.Load();
    const uint32_t slot = source.gltf_mesh;
    written.border = layout.border;
    for (Json& part : ExportMesh(writer_, accessors_, originals_[slot], imported_.meshes[mesh].mesh.Load(),
                                 source, layout)) {
      written.meshes.push_back(slot_taken_[slot] ? json_["meshes"].size() : slot);
      json_["meshes"][written.meshes.back()] = std::move(part);
      slot_taken_[slot] = true;
    }
    return written;
  }

  void AddInstance(uint32_t instance, uint32_t node, std::vector<MappedNode>& mapped) {
    const InstanceSource& source = imported_.instances[instance];
    const InstanceLayout& place = atlas_.instances[instance];
    const auto& [meshes, border] = MeshesFor(imported_.scene.instances[instance].mesh, place.layout);
    const uint32_t first_node = meshes.size() > 1 ? AddPartNodes(json_, node, meshes.size()) : node;
    for (uint32_t sheet = 0; sheet < meshes.size(); ++sheet) {
      const auto [page, offset] = atlas_.placements[place.first_placement + sheet];
      Json& own = json_["nodes"][first_node + sheet];
      own["mesh"] = meshes[sheet];
      mapped.push_back({meshes.size() > 1 ? source.id + "/" + own["name"].get<std::string>() : source.id,
                        source.file, first_node + sheet, page,
                        ScaleOffset(atlas_.layouts[place.layout].sheet_sizes[sheet], {border, border}, offset,
                                    atlas_.pages[page].size),
                        instance});
    }
  }

  const ImportedScene& imported_;
  const WorldAtlas& atlas_;
  GlbWriter& writer_;
  Json& json_;
  Json originals_;
  AccessorCache accessors_;
  std::vector<bool> slot_taken_;
  std::map<std::pair<uint32_t, uint32_t>, Written> written_;  // By mesh and layout.
};

}  // namespace

std::vector<MappedNode> Export(const Document& document, const ImportedScene& imported,
                               std::vector<uint32_t> instances, const WorldAtlas& atlas,
                               const std::function<void(std::string_view)>& append) {
  const auto node_of = [&](uint32_t instance) { return imported.instances[instance].node; };
  std::ranges::stable_sort(instances, {}, node_of);
  GlbWriter writer(document);
  std::vector<MappedNode> mapped;
  {
    SceneExporter exporter(document, imported, atlas, instances, writer);
    for (auto begin = instances.begin(); begin != instances.end();) {
      const auto end = std::ranges::upper_bound(instances, node_of(*begin), {}, node_of);
      exporter.AddNode({std::exchange(begin, end), end}, mapped);
    }
  }
  std::move(writer).Write(append);
  std::ranges::sort(mapped, {}, &MappedNode::node);
  return mapped;
}

}  // namespace bakefarm::gltf
