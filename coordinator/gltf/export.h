#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "common/atlas/layout.h"
#include "coordinator/gltf/document.h"
#include "coordinator/gltf/imported.h"

namespace bakefarm::gltf {

// Page UV = TEXCOORD_1 * (scale_offset[0], [1]) + ([2], [3]).
struct MappedNode {
  std::string id;
  uint32_t node = 0;
  uint32_t page = 0;
  std::array<double, 4> scale_offset{};
};

struct ExportedScene {
  std::string glb;
  std::vector<MappedNode> nodes;
};

// The input scene with lightmap UVs in TEXCOORD_1. Instances that share a layout share a mesh, and a
// mesh that spans several pages becomes child nodes.
ExportedScene Export(Document document, const ImportedScene& imported, const Atlas& atlas);

}  // namespace bakefarm::gltf
