#pragma once

#include "common/atlas/layout.h"
#include "common/scene/mesh.h"

namespace bakefarm {

// Lays out a mesh, measured in texels, by its own TEXCOORD_1. The UVs are sound if they have an even
// density, fill their square well, do not overlap, and leave room for gutters at the size they need.
// `keep_unsound` waives all that, and refuses only UVs that cannot be placed on a page at all.
AuthoredLayout LayOutAuthoredUvs(const Mesh& mesh, int page_size, bool keep_unsound);

}  // namespace bakefarm
