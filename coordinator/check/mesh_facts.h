#pragma once

#include <string_view>

#include "common/scene/mesh.h"

namespace bakefarm {

// What a pass or two over a mesh can tell, in its own frame.
struct MeshFacts {
  explicit MeshFacts(const Mesh& mesh);

  Box bounds;
  double area = 0;
  bool faces_inward = false;    // It is closed, and its fronts are inside.
  bool normals_oppose = false;  // On most of its area.
};

// About `count` triangles, in order: some evenly by number, and some by area so that large ones are not
// missed.
std::vector<uint32_t> SampleFaces(const Mesh& mesh, double area, size_t count);

// Why no bake could use the mesh's TEXCOORD_1, as in "overlap". Empty if one might, or it has none.
std::string_view FaultOfLightmapUvs(const Mesh& mesh, double area);

}  // namespace bakefarm
