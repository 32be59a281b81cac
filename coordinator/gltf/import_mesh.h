#pragma once

#include "coordinator/gltf/import_materials.h"
#include "coordinator/gltf/imported.h"

namespace bakefarm::gltf {

// Joins the triangles of all of a glTF mesh's primitives. Points and lines are left out.
std::pair<Mesh, MeshSource> ImportMesh(const Document& document, AccessorCache& accessors, uint32_t index,
                                       MaterialImporter& materials);

}  // namespace bakefarm::gltf
