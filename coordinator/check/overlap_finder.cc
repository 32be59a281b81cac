#include "coordinator/check/overlap_finder.h"

#include <algorithm>

namespace bakefarm {
namespace {

constexpr double kSlabsPerMetre = 100;
constexpr double kWidestGapM = 1e-4;
constexpr double kLeastCosine = 0.9999;
constexpr double kEdgeMargin = 1e-3;  // As a barycentric weight. Neighbours must not count.
constexpr int kCreditPerTest = 32;

struct Plane {
  explicit Plane(const Corners<DVec3>& corners) : normal(Normalize(AreaNormal(corners))) {
    // The axes fall in the middle of a cell, and round distances in the middle of a slab.
    const Int3 cell = (normal * 16.0 + DVec3::All(16.5)).As<int>();
    direction = (cell.x * 33 + cell.y) * 33 + cell.z;
    axis = NextCorner(LargestAxis(Abs(cell - Int3::All(16))));
    slab = Dot(normal, corners[0]) * kSlabsPerMetre + 0x1p40 + 0.5;
  }
  uint64_t Key(double shift) const {
    return static_cast<uint64_t>(static_cast<int64_t>(slab + shift)) << 16U | direction;
  }

  DVec3 normal;
  uint32_t direction;
  int axis;  // Not the one that it faces along.
  double slab;
};

bool Covers(const Corners<DVec3>& corners, DVec3 normal, DVec3 point) {
  const double twice_area = Dot(AreaNormal(corners), normal);
  if (std::abs(Dot(point - corners[0], normal)) > std::min(kWidestGapM, 1e-3 * std::sqrt(twice_area))) {
    return false;
  }
  return std::ranges::all_of(std::array{0, 1, 2}, [&](int c) {
    return Dot(Cross(corners[c] - point, corners[NextCorner(c)] - point), normal) > kEdgeMargin * twice_area;
  });
}

}  // namespace

OverlapFinder::OverlapFinder(std::span<const Face> sample) {
  for (const auto& [corners, id] : sample) {
    const Plane plane(corners);
    if (plane.normal == DVec3{}) continue;
    // Off centre, so as not to lie on the other diagonal of a quad.
    const DVec3 point = corners[0] * 0.23 + corners[1] * 0.31 + corners[2] * 0.46;
    // Rounding may put a twin just across the edge of a slab.
    constexpr double kNear = 0.2;
    probes_.push_back({plane.Key(-kNear), point[plane.axis], point, plane.normal, id});
    if (plane.Key(kNear) == plane.Key(-kNear)) continue;
    probes_.push_back({plane.Key(kNear), point[plane.axis], point, plane.normal, id});
  }
  std::ranges::sort(probes_, {},
                    [](const Probe& probe) { return std::tie(probe.plane, probe.along, probe.id); });
  for (const Probe& probe : probes_) {
    std::span<const Probe>& run = by_plane_[probe.plane];
    run = {run.empty() ? &probe : run.data(), run.size() + 1};
  }
}

void OverlapFinder::Test(const Face& face, const std::function<void(FaceId)>& found) {
  credit_ += kCreditPerTest;
  const Plane plane(face.corners);
  const auto run = by_plane_.find(plane.Key(0));
  if (run == by_plane_.end()) return;
  const DBox bounds = BoundsOf(face.corners).Grown(kWidestGapM);
  for (auto probe = std::ranges::lower_bound(run->second, bounds.low[plane.axis], {}, &Probe::along);
       probe != run->second.end() && probe->along <= bounds.high[plane.axis] && credit_ > 0;
       ++probe, --credit_) {
    if (bounds.Overlaps({probe->point, probe->point}) && probe->id != face.id &&
        Dot(probe->normal, plane.normal) > kLeastCosine && Covers(face.corners, plane.normal, probe->point)) {
      found(probe->id);
    }
  }
}

}  // namespace bakefarm
