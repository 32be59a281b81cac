// Space is halved along the axes until a box meets few tetrahedra. Those are then tried in turn: every face
// of one leads on to the next if the point is outside it. So nodes share children, and no shape is cut.

#include "coordinator/engines/plane_tree.h"

#include <algorithm>
#include <optional>

#include "common/math/box.h"

namespace bakefarm::engines {
namespace {

// Smaller boxes would hold far more copies, and a tetrahedron is refused after about two tests.
constexpr size_t kFewTetrahedra = 96;
constexpr int kDeepest = 64;

struct FacePlane {
  DVec3 outward;
  double offset = 0;
};

struct Solid {
  int32_t link = 0;
  DBox bounds;
  std::array<FacePlane, 4> faces;
  double slack = 0;  // Covers the rounding of the engine's test, so that no crack opens between two.
};

std::optional<Solid> SolidOf(std::span<const Vec3> points, const Tetrahedron& corners) {
  Solid solid;
  for (const uint32_t corner : corners) solid.bounds.Add(points[corner].As<double>());
  solid.slack = 5e-7 * MaxComponent(Max(Abs(solid.bounds.low), Abs(solid.bounds.high)));
  for (size_t f = 0; f < 4; ++f) {
    const auto at = [&](size_t i) { return points[corners[(f + i) % 4]].As<double>(); };
    const DVec3 normal = Normalize(Cross(at(1) - at(0), at(2) - at(0)));
    const double height = Dot(at(3) - at(0), normal);
    if (std::abs(height) <= solid.slack) return std::nullopt;
    const DVec3 outward = height > 0 ? -normal : normal;
    solid.faces[f] = {outward, Dot(outward, at(0))};
  }
  return solid;
}

// The least and the greatest height of a box above a face.
std::pair<double, double> HeightsOf(const DBox& box, const FacePlane& face) {
  const double middle = Dot(box.Center(), face.outward) - face.offset;
  const double reach = Dot(box.Size(), Abs(face.outward)) / 2;
  return {middle - reach, middle + reach};
}

bool Meets(const Solid& solid, const DBox& box) {
  const DBox common{Max(box.low, solid.bounds.low), Min(box.high, solid.bounds.high)};
  return MinComponent(common.Size()) > 0 && std::ranges::all_of(solid.faces, [&](const FacePlane& face) {
           return HeightsOf(common, face).first < 0;
         });
}

// Children are added before their parents, and the order is turned round at the end.
class PlaneTreeBuilder {
 public:
  std::vector<PlaneNode> Build(const std::vector<Solid>& solids) && {
    DBox all;
    std::vector<const Solid*> members;
    for (const Solid& solid : solids) {
      all.Add(solid.bounds);
      members.push_back(&solid);
    }
    if (all.Empty()) return {};
    // Points beyond this box can reach any leaf, so they are turned away first.
    int32_t link = Divide(members, all, 0);
    for (int axis = 0; axis < 3; ++axis) {
      link = Add({AlongAxis(axis), static_cast<float>(all.high[axis]), PlaneNode::kNothing, link});
      link = Add({-AlongAxis(axis), static_cast<float>(-all.low[axis]), PlaneNode::kNothing, link});
    }
    std::ranges::reverse(nodes_);
    for (PlaneNode& node : nodes_) {
      for (int32_t* child : {&node.over, &node.under}) *child = *child < 0 ? *child : link - *child;
    }
    return std::move(nodes_);
  }

 private:
  static Vec3 AlongAxis(int axis) {
    Vec3 unit;
    unit[axis] = 1;
    return unit;
  }

  int32_t Add(const PlaneNode& node) {
    nodes_.push_back(node);
    return static_cast<int32_t>(nodes_.size() - 1);
  }

  int32_t TryInTurn(std::span<const Solid* const> members, const DBox& box) {
    int32_t next = PlaneNode::kNothing;
    for (const Solid* solid : members) {
      int32_t inside = solid->link;
      for (const FacePlane& face : solid->faces) {
        if (HeightsOf(box, face).second <= solid->slack) continue;
        inside =
            Add({face.outward.As<float>(), static_cast<float>(face.offset + solid->slack), next, inside});
      }
      next = inside;
    }
    return next;
  }

  int32_t Divide(std::span<const Solid* const> members, const DBox& box, int depth) {
    if (members.size() <= kFewTetrahedra || depth == kDeepest) return TryInTurn(members, box);
    // Probes mostly lie on a grid, where a plane through one cuts few tetrahedra.
    struct Split {
      int axis = 0;
      double at = 0;
      std::array<DBox, 2> boxes;
      std::array<std::vector<const Solid*>, 2> halves;

      size_t Cost() const { return Square(halves[0].size()) + Square(halves[1].size()); }
    };
    std::optional<Split> best;
    for (int axis = 0; axis < 3; ++axis) {
      std::vector<double> ends;
      for (const Solid* solid : members) {
        for (const double end : {solid->bounds.low[axis], solid->bounds.high[axis]}) {
          if (end > box.low[axis] && end < box.high[axis]) ends.push_back(end);
        }
      }
      if (ends.empty()) continue;
      const auto median = ends.begin() + std::ssize(ends) / 2;
      std::ranges::nth_element(ends, median);
      Split split{axis, *median, {box, box}};
      split.boxes[0].high[axis] = split.boxes[1].low[axis] = split.at;
      for (size_t side = 0; side < 2; ++side) {
        std::ranges::copy_if(members, std::back_inserter(split.halves[side]),
                             [&](const Solid* solid) { return Meets(*solid, split.boxes[side]); });
      }
      if (!best || split.Cost() < best->Cost()) best = std::move(split);
    }
    // Round a point that many share, halving would only copy them.
    if (!best || 4 * best->Cost() > 5 * Square(members.size())) return TryInTurn(members, box);
    const int32_t under = Divide(best->halves[0], best->boxes[0], depth + 1);
    const int32_t over = Divide(best->halves[1], best->boxes[1], depth + 1);
    return Add({AlongAxis(best->axis), static_cast<float>(best->at), over, under});
  }

  std::vector<PlaneNode> nodes_;
};

}  // namespace

std::vector<PlaneNode> BuildPlaneTree(std::span<const Vec3> points, std::span<const Tetrahedron> tetrahedra) {
  std::vector<Solid> solids;
  for (size_t t = 0; t < tetrahedra.size(); ++t) {
    if (std::optional<Solid> solid = SolidOf(points, tetrahedra[t])) {
      solid->link = -1 - static_cast<int32_t>(t);
      solids.push_back(*solid);
    }
  }
  return PlaneTreeBuilder().Build(solids);
}

}  // namespace bakefarm::engines
