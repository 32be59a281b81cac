#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <span>
#include <tuple>
#include <vector>

#include "coordinator/gltf/imported.h"

namespace bakefarm {

// A convex part of one of a mesh's triangles, wound as that is.
struct Facet {
  uint32_t triangle = 0;
  absl::InlinedVector<uint32_t, 4> vertices;
};

// Adds vertices on a mesh's edges, with all their attributes, and records them for the export. An edge's
// ends are ordered by position, so unwelded copies of it get the very same point, and no crack opens.
class EdgeSplitter {
 public:
  // Both must outlive this.
  EdgeSplitter(Mesh& mesh, MeshSource& source) : mesh_(mesh), source_(source) {}

  // Splits a triangle at a Crossing() of an edge. One part keeps its number, and the other is added.
  void Split(size_t triangle, int edge, double height_from, double height_to);
  void Halve(size_t triangle, int edge) { Split(triangle, edge, -1, 1); }

  // The vertex where a height that is linear along the edge is zero. The two must have opposite signs.
  uint32_t Crossing(uint32_t a, uint32_t b, double height_a, double height_b);

  // The parts of a facet below and above zero, given a height for each of its corners. A part may have no
  // vertices. Corners at zero go to both, and a facet that is all at zero counts as above.
  std::array<Facet, 2> Cut(Facet facet, std::span<const double> heights);

  // A mesh of just these facets, each as a fan of triangles.
  std::pair<Mesh, MeshSource> Extract(std::span<const Facet> facets) const;

 private:
  Mesh& mesh_;
  MeshSource& source_;
  absl::flat_hash_map<std::tuple<uint32_t, uint32_t, double>, uint32_t> added_;
};

}  // namespace bakefarm
