#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "common/math/median.h"
#include "coordinator/probes/placement.h"

namespace bakefarm {
namespace {

constexpr size_t kRefiningRounds = 4;
constexpr float kLeastContrast = 0.03F;
// Little moves through the open sky.
constexpr float kWorthOfOpenAir = 0.3F;
// A corner that is inside something hides how much the light changes.
constexpr float kContrastOfLostCorner = 0.03F;
constexpr float kDarkProbeShare = 0.05F;  // Of the typical brightness.

using Brightnesses = std::array<float, 6>;  // Facing each way along each axis.

Brightnesses BrightnessesOf(const Probe& probe) {
  Brightnesses light{};
  for (int side = 0; side < 6; ++side) {
    Vec3 normal;
    normal[side / 2] = side % 2 == 0 ? 1 : -1;
    light[side] = Brightness(probe.LightAt(normal));
  }
  return light;
}

class Refiner {
 public:
  Refiner(ProbeOctree& octree, const TraceProbes& trace) : octree_(octree), trace_(trace) {}

  PlacedProbes Run(size_t budget) && {
    for (const uint32_t leaf : octree_.Leaves()) AddCorners(leaf);
    TracePending();
    for (size_t rounds_left = kRefiningRounds; rounds_left > 0 && Count() < budget; --rounds_left) {
      const size_t goal = Count() + (budget - Count()) / std::min<size_t>(rounds_left, 2);
      for (const uint32_t leaf : LeavesByWorth()) {
        if (Count() >= goal) break;
        octree_.Split(leaf);
        for (const uint32_t child : octree_.Cells()[leaf].children) {
          if (child != kNone) AddCorners(child);
        }
      }
      TracePending();
    }
    return std::move(placed_);
  }

 private:
  size_t Count() const { return placed_.probes.size() - buried_ + pending_.size(); }

  void AddCorners(uint32_t cell) {
    placed_.of_cell.resize(octree_.Cells().size());
    for (uint32_t octant = 0; octant < kOctants; ++octant) {
      const Int3 at = octree_.Cells()[cell].CornerAt(octant);
      const auto [entry, added] = numbers_.try_emplace(std::array{at.x, at.y, at.z}, numbers_.size());
      if (added) pending_.push_back(octree_.PositionOf(at));
      placed_.of_cell[cell][octant] = entry->second;
    }
  }

  void TracePending() {
    for (const Probe& probe : trace_(std::exchange(pending_, {}))) {
      placed_.probes.push_back(probe);
      light_.push_back(BrightnessesOf(probe));
      buried_ += (probe.flags & Probe::kBuried) != 0 ? 1 : 0;
    }
  }

  float Darkness() const {
    std::vector<float> levels;
    for (size_t i = 0; i < light_.size(); ++i) {
      if (placed_.probes[i].flags == 0) levels.push_back(std::ranges::max(light_[i]));
    }
    return kDarkProbeShare * Median(std::move(levels)) + 1e-30F;
  }

  // How far the light at a cell's corners strays from its mean, as a share of that.
  float Contrast(const ProbeBrick& brick, float darkness) const {
    std::vector<const Brightnesses*> corners;
    for (const uint32_t probe : brick) {
      if (placed_.probes[probe].flags == 0) corners.push_back(&light_[probe]);
    }
    if (corners.empty()) return 0;
    const auto count = static_cast<float>(corners.size());
    float contrast = 0;
    for (size_t side = 0; side < 6; ++side) {
      float mean = 0;
      for (const Brightnesses* corner : corners) mean += (*corner)[side] / count;
      for (const Brightnesses* corner : corners) {
        contrast += std::abs((*corner)[side] - mean) / (mean + darkness);
      }
    }
    return contrast / (6 * count) + kContrastOfLostCorner * (kOctants - count);
  }

  std::vector<uint32_t> LeavesByWorth() const {
    const float darkness = Darkness();
    std::vector<float> worths(octree_.Cells().size());
    std::vector<uint32_t> leaves = octree_.Leaves();
    for (const uint32_t leaf : leaves) {
      const ProbeOctree::Cell& cell = octree_.Cells()[leaf];
      const float contrast = cell.side > 1 ? Contrast(placed_.of_cell[leaf], darkness) : 0;
      if (contrast < kLeastContrast) continue;
      worths[leaf] = contrast * Square(static_cast<float>(cell.side)) *
                     (octree_.HoldsSurface(cell) ? 1 : kWorthOfOpenAir);
    }
    std::erase_if(leaves, [&](uint32_t leaf) { return worths[leaf] == 0; });
    std::ranges::stable_sort(leaves, std::greater(), [&](uint32_t leaf) { return worths[leaf]; });
    return leaves;
  }

  ProbeOctree& octree_;
  const TraceProbes& trace_;
  PlacedProbes placed_;
  std::vector<Brightnesses> light_;                            // Of each probe.
  absl::flat_hash_map<std::array<int, 3>, uint32_t> numbers_;  // By point of the lattice.
  std::vector<Vec3> pending_;
  size_t buried_ = 0;
};

}  // namespace

PlacedProbes PlaceByLight(ProbeOctree& octree, size_t budget, const TraceProbes& trace) {
  return Refiner(octree, trace).Run(budget);
}

}  // namespace bakefarm
