#include "worker/probes/tetrahedra.h"

#include <libqhull_r/libqhull_r.h>

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <string>

#include "common/sampling/sobol.h"

namespace bakefarm {
namespace {

struct FreeQhull {
  void operator()(qhT* qh) const {
    int blocks = 0;
    int bytes = 0;
    qh_freeqhull(qh, False);
    qh_memfreeshort(qh, &blocks, &bytes);
  }
};

// Centred, scaled to a unit box and shaken, as the eight corners of each cell of a lattice lie on one sphere.
std::vector<double> ShakenCoordinates(std::span<const Vec3> points) {
  constexpr double kShake = 1e-7;
  DBox bounds;
  for (const Vec3 point : points) bounds.Add(point.As<double>());
  const double scale = 1 / (MaxComponent(bounds.Size()) + 1e-30);
  std::vector<double> coordinates;
  for (const Vec3 point : points) {
    const DVec3 unit = (point.As<double>() - bounds.Center()) * scale;
    for (int axis = 0; axis < 3; ++axis) {
      coordinates.push_back(unit[axis] + kShake * ToUnit(Hash(coordinates.size(), 1)));
    }
  }
  return coordinates;
}

// Makes its volume positive. Returns false if it has none.
bool Orient(Tetrahedron& tetrahedron, std::span<const Vec3> points) {
  constexpr double kFlat = 1e-6;
  const auto edge = [&](int corner) {
    return points[tetrahedron[corner]].As<double>() - points[tetrahedron[0]].As<double>();
  };
  const double volume = Dot(Cross(edge(1), edge(2)), edge(3));
  if (volume < 0) std::swap(tetrahedron[2], tetrahedron[3]);
  return std::abs(volume) > kFlat * Length(edge(1)) * Length(edge(2)) * Length(edge(3));
}

}  // namespace

std::vector<Tetrahedron> Tetrahedralize(std::span<const Vec3> points) {
  if (points.size() < 4) return {};
  if (points.size() == 4) {
    Tetrahedron only = {0, 1, 2, 3};
    return Orient(only, points) ? std::vector{only} : std::vector<Tetrahedron>();
  }
  std::vector<double> coordinates = ShakenCoordinates(points);
  qhT state;
  qh_zero(&state, stderr);
  const std::unique_ptr<qhT, FreeQhull> qh(&state);
  // Delaunay, always of simplices, and quiet about rounding.
  std::string command = "qhull d Qbb QJ Pp";
  if (qh_new_qhull(qh.get(), 3, static_cast<int>(points.size()), coordinates.data(), False, command.data(),
                   nullptr, stderr) != 0) {
    throw std::runtime_error("Qhull could not join the probes into tetrahedra");
  }
  std::vector<Tetrahedron> tetrahedra;
  for (const facetT* facet = qh->facet_list; facet->next != nullptr; facet = facet->next) {
    if (facet->upperdelaunay != 0) continue;
    Tetrahedron tetrahedron{};
    for (size_t corner = 0; corner < tetrahedron.size(); ++corner) {
      const auto* vertex = static_cast<const vertexT*>(std::span(&facet->vertices->e[0], 4)[corner].p);
      tetrahedron[corner] = qh_pointid(qh.get(), vertex->point);
    }
    std::ranges::sort(tetrahedron);
    if (Orient(tetrahedron, points)) tetrahedra.push_back(tetrahedron);
  }
  std::ranges::sort(tetrahedra);
  return tetrahedra;
}

}  // namespace bakefarm
