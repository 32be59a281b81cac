#pragma once

#include <optional>

#include "common/math/box.h"
#include "common/math/sh.h"
#include "coordinator/engines/exporting.h"
#include "coordinator/engines/plane_tree.h"

namespace bakefarm::engines {

// The probes of all tiles, in the world, for engines that blend the corners of a tetrahedron.
struct ProbeMesh {
  Box bounds;
  std::vector<Vec3> points;
  std::vector<Sh<Rgb>> radiance;  // Times the exposure.
  std::vector<Tetrahedron> tetrahedra;
  std::vector<PlaneNode> tree;
};

// Nothing if the bake has no probes, or they span no volume.
std::optional<ProbeMesh> ReadProbeMesh(Exporting& exporting);

}  // namespace bakefarm::engines
