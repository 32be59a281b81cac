#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/probes/probe_volume.h"

namespace bakefarm::engines {

// A node of a BSP tree, as Godot stores it. A link is a later node, -1 - tetrahedron, or kNothing.
struct PlaneNode {
  static constexpr int32_t kNothing = INT32_MIN;

  Vec3 normal;
  float offset = 0;
  int32_t over = kNothing;  // Where dot(normal, point) > offset.
  int32_t under = kNothing;
};

// Leads from node 0 to a tetrahedron that holds a point, if any does. They may overlap, or be flat.
std::vector<PlaneNode> BuildPlaneTree(std::span<const Vec3> points, std::span<const Tetrahedron> tetrahedra);

}  // namespace bakefarm::engines
