#pragma once

#include <span>
#include <vector>

#include "worker/probes/polygon.h"

namespace bakefarm {

// Cuts a cell into convex pieces along the planes of its triangles.
class CellPieces {
 public:
  struct Face {
    Polygon polygon;
    Plane plane;
    uint32_t wall = 0;  // Shared by the faces of one plane.
    float extra_worth = 0;
    bool is_solid = true;
  };
  struct Piece {
    bool IsCut() const { return front != 0; }

    Polyhedron solid;
    std::vector<Face> faces;  // That are still inside it.
    Plane plane;              // Where it is cut, or would best be.
    float worth = 0;          // Of that cut, in square metres.
    uint32_t front = 0, back = 0;
  };

  // Makes the cuts that any cell gets: along its few largest walls.
  CellPieces(const Frame& frame, const Box& cell, std::span<const uint32_t> triangles, float spacing_m);

  // Piece 0 is the cell, and each comes before its parts.
  size_t Count() const { return pieces_.size(); }
  const Piece& operator[](size_t index) const { return pieces_[index]; }

  bool CanCut(size_t index) const;
  void Cut(size_t index);
  void Uncut(size_t index) { pieces_[index].front = 0; }

  // Points on both sides of some of a piece's faces. Any air that those shut off lies next to one of them.
  std::vector<Vec3> PointsAtFaces(size_t index) const;

 private:
  uint32_t Add(Polyhedron solid, std::vector<Face> faces);

  float thickness_m_;
  float least_worth_;
  std::vector<Piece> pieces_;
  std::vector<float> worths_;  // Of each wall.
};

}  // namespace bakefarm
