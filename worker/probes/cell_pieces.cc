#include "worker/probes/cell_pieces.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

namespace bakefarm {
namespace {

constexpr size_t kFirstCuts = 16;
constexpr size_t kMostCuts = 400;
// Of the spacing. Faces this near to a plane are taken to lie in it.
constexpr float kWallThickness = 0.02F;
constexpr float kThickestWallM = 0.01F;
constexpr float kLeastWallSide = 0.03F;
// A large face that only clips a cell is more likely to be a wall than clutter of the same area is.
constexpr float kWorthOfAreaOutside = 0.1F;

}  // namespace

CellPieces::CellPieces(const Frame& frame, const Box& cell, std::span<const uint32_t> triangles,
                       float spacing_m)
    : thickness_m_(std::min(kWallThickness * spacing_m, kThickestWallM)),
      least_worth_(Square(kLeastWallSide * spacing_m)) {
  constexpr float kNormalSteps = 64;
  absl::flat_hash_map<std::array<int, 4>, uint32_t> numbers;
  std::vector<Face> faces;
  for (const uint32_t triangle : triangles) {
    const Corners<Vec3> corners = frame.Positions(triangle);
    Polygon polygon = Clipped(corners, cell);
    if (polygon.empty()) continue;
    Vec3 normal = frame.GetWorld().face_normals[triangle];
    if (normal[LargestAxis(Abs(normal))] < 0) normal = -normal;
    const Plane plane{normal, Dot(normal, polygon[0])};
    const auto step = [](float value) { return FloorToInt(value + 0.5F); };
    const std::array<int, 4> key = {step(normal.x * kNormalSteps), step(normal.y * kNormalSteps),
                                    step(normal.z * kNormalSteps),
                                    step(plane.HeightOf(cell.Center()) / thickness_m_)};
    faces.push_back({std::move(polygon), plane, numbers.try_emplace(key, numbers.size()).first->second,
                     kWorthOfAreaOutside * std::min(Area(corners), Square(cell.Size().x)),
                     frame.GetWorld().IsSolid(triangle)});
  }
  worths_.resize(numbers.size());
  Add(Polyhedron(cell), std::move(faces));
  for (size_t cut = 0; cut < kFirstCuts; ++cut) {
    const size_t best = std::ranges::max_element(pieces_, {}, &Piece::worth) - pieces_.begin();
    if (CanCut(best)) Cut(best);
  }
}

bool CellPieces::CanCut(size_t index) const {
  return pieces_[index].worth >= least_worth_ && Count() < 2 * kMostCuts;
}

uint32_t CellPieces::Add(Polyhedron solid, std::vector<Face> faces) {
  if (solid.Empty()) faces.clear();
  Piece& piece = pieces_.emplace_back(std::move(solid), std::move(faces));
  for (const Face& face : piece.faces) worths_[face.wall] = 0;
  for (const Face& face : piece.faces) {
    const float worth = worths_[face.wall] += Area(face.polygon) + face.extra_worth;
    if (worth <= piece.worth) continue;
    piece.worth = worth;
    piece.plane = face.plane;
  }
  return pieces_.size() - 1;
}

void CellPieces::Cut(size_t index) {
  const Plane plane = pieces_[index].plane;
  std::vector<Face> in_front;
  std::vector<Face> behind;
  Vec2 depths;  // Of the faces that are taken to lie in the plane, on its front and its back.
  for (Face& face : std::exchange(pieces_[index].faces, {})) {
    float lowest = 0;
    float highest = 0;
    for (const Vec3 p : face.polygon) {
      lowest = std::min(lowest, plane.HeightOf(p));
      highest = std::max(highest, plane.HeightOf(p));
    }
    const bool below = lowest < -thickness_m_;
    if (!below && highest <= thickness_m_) depths = Max(depths, Vec2{highest, -lowest});
    if (highest > thickness_m_) {
      in_front.push_back(face);
      if (below) in_front.back().polygon = Clipped(face.polygon, plane);
      if (below) face.polygon = Clipped(face.polygon, Reversed(plane));
    }
    if (below) behind.push_back(std::move(face));
  }
  // A solid stops short of those, so that none of its points is beyond a wall.
  const auto part = [&](const Plane& side, float depth) {
    const Polyhedron clear = pieces_[index].solid.InFrontOf({side.normal, side.offset + depth});
    return clear.Empty() ? pieces_[index].solid.InFrontOf(side) : clear;
  };
  const uint32_t front = Add(part(plane, depths.x), std::move(in_front));
  const uint32_t back = Add(part(Reversed(plane), depths.y), std::move(behind));
  pieces_[index].front = front;
  pieces_[index].back = back;
  pieces_[index].worth = 0;
}

std::vector<Vec3> CellPieces::PointsAtFaces(size_t index) const {
  constexpr float kFaces = 4;
  const std::vector<Face>& faces = pieces_[index].faces;
  const auto area = [](const Face& face) { return face.is_solid ? Area(face.polygon) : 0; };
  float total = 0;
  for (const Face& face : faces) total += area(face);
  std::vector<Vec3> points;
  float passed = 0;
  for (const Face& face : faces) {
    const auto step = [&] { return FloorToInt(passed / (total + 1e-30F) * kFaces + 0.5F); };
    const int before = step();
    passed += area(face);
    if (step() == before) continue;
    for (const float side : {-1.0F, 1.0F}) {
      points.push_back(MeanOf(face.polygon) + face.plane.normal * (side * thickness_m_ / 2));
    }
  }
  return points;
}

}  // namespace bakefarm
