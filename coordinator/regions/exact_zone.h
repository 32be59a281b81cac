#pragma once

#include <span>

#include "common/scene/scene.h"

namespace bakefarm {

// Where a region needs the real geometry: around what it lights, and on the way from there to each sun and to
// each far lamp that is bright enough to cast shadows on it.
class ExactZone {
 public:
  ExactZone(const Scene& world, std::span<const DBox> lit, double margin_m);

  double DistanceTo(const DBox& box) const;
  bool IsNear(const DBox& box) const;
  bool Contains(const DBox& box) const;
  bool IsInABeam(const DBox& box) const;

 private:
  struct Beam {
    DBox from;
    DVec3 direction;
    double length_m;
    double spread;  // Metres of width for each metre of length.
  };
  void AddBeams(const Scene& world, const DBox& lit);

  std::vector<DBox> lit_;
  double margin_m_;
  std::vector<Beam> beams_;
};

}  // namespace bakefarm
