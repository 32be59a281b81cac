#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/scene/mesh.h"

namespace bakefarm {

// Shares a mesh's triangles among unwrap tasks, as lists of nearby connected pieces. Only a piece that
// is too large for any one task is cut.
std::vector<std::vector<uint32_t>> SplitForUnwrapping(const Mesh& mesh);

// The positions, normals and texel scales of some triangles.
Mesh Submesh(const Mesh& mesh, std::span<const uint32_t> triangles);

}  // namespace bakefarm
