#pragma once

#include <cstdint>
#include <vector>

#include "common/math/groups.h"
#include "common/scene/mesh.h"

namespace bakefarm {

struct Face {
  Corners<Vec3> positions;  // In texels.
  Corners<Vec3> shading_normals;
  Vec3 normal;
  float area = 0;  // 0 if rounding could account for all of it.
};

std::vector<Face> FacesOf(const Mesh& mesh);

struct Neighbour {
  uint32_t face = 0;
  int edge = 0;         // Of the face that has this neighbour.
  float share = 0;      // Of that edge.
  bool smooth = false;  // Shading is continuous across it.
  bool loose = false;   // They share no edge, and so may lie at different heights.
};

// For each face, those that touch its edges without folding back on it. Faces count as touching
// across split vertices, T-junctions and hairline cracks.
Groups<Neighbour> FindNeighbours(const Mesh& mesh, const std::vector<Face>& faces);

}  // namespace bakefarm
