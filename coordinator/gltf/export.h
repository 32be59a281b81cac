#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "coordinator/gltf/document.h"
#include "coordinator/gltf/imported.h"
#include "coordinator/plan/world_atlas.h"

namespace bakefarm {
namespace gltf {

// Page UV = TEXCOORD_1 * (scale_offset[0], [1]) + ([2], [3]).
struct MappedNode {
  std::string id;
  uint32_t scene = 0;
  uint32_t node = 0;
  uint32_t page = 0;
  std::array<double, 4> scale_offset{};
  uint32_t instance = 0;  // Into Scene::instances.
};

// Gives `append` the parts of a .glb file: the document, with lightmap UVs in TEXCOORD_1. `instances` are
// those of its own that have a lightmap. Those that share a mesh and a layout keep sharing, and a mesh that
// is cut into pieces or spans several pages becomes child nodes.
std::vector<MappedNode> Export(const Document& document, const ImportedScene& imported,
                               std::vector<uint32_t> instances, const WorldAtlas& atlas,
                               const std::function<void(std::string_view)>& append);

}  // namespace gltf

struct ExportedScenes {
  std::vector<std::string> names;       // Of the .glb files.
  std::vector<gltf::MappedNode> nodes;  // By scene, then node.
};

}  // namespace bakefarm
