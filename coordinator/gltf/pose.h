#pragma once

// A morphed or skinned mesh that is marked static is baked in the pose that the file gives it.

#include <span>

#include "coordinator/gltf/document.h"
#include "coordinator/gltf/imported.h"

namespace bakefarm::gltf {

void ApplyMorphs(const Document& document, std::span<const double> weights, const MeshSource& source,
                 Mesh& mesh);

// Leaves the mesh in the world's coordinates. `to_world` has an entry for each node.
void ApplySkin(const Document& document, const Element& skin, std::span<const Transform> to_world,
               const MeshSource& source, Mesh& mesh);

}  // namespace bakefarm::gltf
