#pragma once

#include "common/atlas/layout.h"
#include "common/scene/mesh.h"

namespace bakefarm {

// Cuts a mesh, measured in texels, into charts that each project onto a plane without overlap.
// Cuts follow hard edges, so that no bilinear read blends two differently lit faces, and the borders
// between texel scales.
Charts Unwrap(const Mesh& mesh, int max_chart_texels);

}  // namespace bakefarm
