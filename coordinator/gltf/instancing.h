#pragma once

#include "coordinator/gltf/document.h"

namespace bakefarm::gltf {

// Gives each instance of EXT_mesh_gpu_instancing a child node, as each needs its own part of a lightmap.
void ExpandInstancing(Document& document);

}  // namespace bakefarm::gltf
