#pragma once

#include <span>
#include <vector>

#include "common/probes/probe_volume.h"

namespace bakefarm {

// The Delaunay tetrahedra that fill the points' hull, each with a positive volume. None if the points are
// flat.
std::vector<Tetrahedron> Tetrahedralize(std::span<const Vec3> points);

}  // namespace bakefarm
