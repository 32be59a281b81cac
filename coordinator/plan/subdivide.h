#pragma once

#include "coordinator/gltf/imported.h"

namespace bakefarm {

// Halves edges of some meshes until none is longer than this in any instance, so that every triangle fits on
// a page. The rule looks only at the edge, so both of its faces split alike and no crack opens.
void SplitLongEdges(ImportedScene& imported, std::span<const uint32_t> meshes, double longest_m);

}  // namespace bakefarm
