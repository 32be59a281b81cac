#include "worker/probes/lattice.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "worker/probes/polygon.h"

namespace bakefarm {
namespace {

constexpr double kTexelsBetweenProbes = 4;
constexpr double kLeastCellsAcross = 16;
constexpr float kMarginCells = 2;
// Walls tend to stand at round numbers, so the lattice does not.
constexpr Vec3 kLatticeShift{0.37F, 0.43F, 0.29F};

float ChooseSpacing(const ProbeSurvey& survey, double mapped_m2, double texel_size_m) {
  // A vast ground with no lightmap must not cost far more than the lightmaps.
  constexpr double kSquaresOfAnyTile = 16'384;
  const double fine_m = kTexelsBetweenProbes * texel_size_m;
  const double squares = std::clamp(4 * mapped_m2 / Square(fine_m), kSquaresOfAnyTile, kMostProbeSquares / 2);
  const double across_m = std::max<double>(MaxComponent(survey.surface_bounds.Size()), 1e-3);
  return static_cast<float>(std::max({std::min(fine_m, across_m / kLeastCellsAcross),
                                      std::sqrt(survey.area_m2 / squares), 2 * across_m / kMostProbeCells}));
}

class TouchedCells {
 public:
  explicit TouchedCells(const ProbeGrid& grid) : corner_(grid.cube.corner), size_(2 * grid.spacing_m) {}

  void Add(const Polygon& polygon) { Add(polygon, {{}, Int3::All(INT32_MAX)}); }

  std::vector<Int3> Sorted() const {
    std::vector<Int3> sorted;
    sorted.reserve(cells_.size());
    for (const auto& [x, y, z] : cells_) sorted.push_back({x, y, z});
    std::ranges::sort(sorted);
    return sorted;
  }

 private:
  void Add(const Polygon& polygon, Bounds<int> within) {
    if (polygon.empty()) return;
    Bounds<int> range;
    for (const Vec3 p : polygon) {
      range.Add(Min(Max(((p - corner_) / size_).As<int>(), within.low), within.high));
    }
    if (range.low == range.high) {
      cells_.insert({range.low.x, range.low.y, range.low.z});
      return;
    }
    const int axis = LargestAxis(range.Size());
    Bounds<int> lower = range;
    lower.high[axis] = (range.low[axis] + range.high[axis]) / 2;
    range.low[axis] = lower.high[axis] + 1;
    const Plane plane = AxisPlane(axis, corner_[axis] + static_cast<float>(range.low[axis]) * size_);
    Add(Clipped(polygon, plane), range);
    Add(Clipped(polygon, Reversed(plane)), lower);
  }

  Vec3 corner_;
  float size_;
  absl::flat_hash_set<std::array<int, 3>> cells_;
};

}  // namespace

ProbeSurvey SurveyLattice(const World& world, const LatticeRequest& request) {
  const Frame frame = Frame::OfTile(world, request.tile);
  ProbeSurvey survey;
  double mapped_m2 = 0;
  std::vector<bool> owned(world.TriangleCount());
  for (const uint32_t instance : request.instances) {
    for (uint32_t t = world.instances.at(instance).begin; t < world.instances[instance].end; ++t) {
      const Corners<Vec3> corners = frame.Positions(t);
      owned[t] = true;
      survey.surface_bounds.Add(BoundsOf(corners));
      survey.area_m2 += Area(corners);
      mapped_m2 += Area(corners) * Square(world.TraitsOf(t).texel_scale);
    }
  }

  ProbeGrid& grid = survey.grid;
  grid.origin = frame.Origin();
  grid.tile_size_m = static_cast<float>(world.grid.TileSize());
  grid.spacing_m =
      request.spacing_m > 0 ? request.spacing_m : ChooseSpacing(survey, mapped_m2, request.texel_size_m);
  grid.bounds = survey.surface_bounds;
  for (const DVec3 position : request.given) grid.bounds.Add(frame.FromWorld(position));
  grid.bounds = grid.bounds.Grown(kMarginCells * grid.spacing_m);
  if (!survey.Fits()) return survey;
  grid.cube = {grid.bounds.low - kLatticeShift * grid.spacing_m, grid.spacing_m};
  while (grid.cube.size < MaxComponent(grid.bounds.Size()) + grid.spacing_m) grid.cube.size *= 2;

  // Other tiles' surfaces count only inside this tile, where its probes are preferred to theirs.
  const Box own_tile = Box{{}, {}}.Grown(grid.tile_size_m / 2);
  const Box shared{Max(own_tile.low, grid.bounds.low), Min(own_tile.high, grid.bounds.high)};
  TouchedCells touched(grid);
  ForEachTriangleNear(frame, grid.bounds, [&](uint32_t triangle) {
    touched.Add(Clipped(frame.Positions(triangle), owned[triangle] ? grid.bounds : shared));
  });
  survey.touched = touched.Sorted();
  return survey;
}

}  // namespace bakefarm
