#pragma once

#include "coordinator/density/texel_plan.h"
#include "coordinator/gltf/imported.h"

namespace bakefarm {

// Carries out a plan: cuts triangles along the borders of its parts, without cracks, and sets each triangle's
// texel scale. `texel_at_scale_1` is in the charts' units. No edge is left longer than `longest_texels`.
// Returns false if the mesh had scales already, and those will do.
bool GradeMesh(Charts charts, const CellTree& tree, const TexelPlan& plan, float texel_at_scale_1,
               float longest_texels, Mesh& mesh, MeshSource& source);

}  // namespace bakefarm
