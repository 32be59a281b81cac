#pragma once

#include <vector>

#include "common/atlas/layout.h"
#include "coordinator/gltf/glb_writer.h"
#include "coordinator/gltf/imported.h"

namespace bakefarm::gltf {

// A copy of the glTF mesh `original` for each sheet of a layout, with that sheet's triangles. Vertices
// are split where charts meet and keep all their attributes. The accessors are added to the writer.
std::vector<Json> ExportMesh(GlbWriter& writer, AccessorCache& accessors, const Json& original,
                             const Mesh& mesh, const MeshSource& source, const MeshLayout& layout);

}  // namespace bakefarm::gltf
