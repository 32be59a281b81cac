#pragma once

#include <cstdint>
#include <vector>

#include "coordinator/gltf/element.h"

namespace bakefarm {

// As in Traits. Each coarse level of each group has a number of its own.
struct DetailLevel {
  uint32_t group = 0;
  uint32_t level = 0;

  // For a node whose ancestors have the level `outer`. Within a finest level, an object has levels of its
  // own.
  DetailLevel Within(DetailLevel outer) const { return outer.level != 0 || group == 0 ? outer : *this; }
};

struct NodeDetail {
  DetailLevel level;
  std::vector<uint32_t> coarser;  // Its MSFT_lod nodes that the scene does not otherwise reach.
};

// For each node, by MSFT_lod and by names such as Rock_LOD1. `roots` are those of the scene.
std::vector<NodeDetail> FindLevelsOfDetail(const gltf::Element& nodes, const gltf::Element& roots);

}  // namespace bakefarm
