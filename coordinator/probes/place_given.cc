#include <algorithm>

#include "coordinator/probes/placement.h"

namespace bakefarm {
namespace {

// `candidates` include the nearest probes of any point in the cell.
void GiveNearest(ProbeOctree& octree, uint32_t index, std::vector<uint32_t> candidates,
                 PlacedProbes& placed) {
  const Box box = octree.CubeOf(octree.Cells()[index]).AsBox();
  const auto distance = [&](uint32_t probe) {
    const Vec3 p = placed.probes[probe].position;
    return std::tuple(Length(p - Min(Max(p, box.low), box.high)), Length(p - box.Center()), probe);
  };
  const size_t count = std::min<size_t>(kOctants, candidates.size());
  std::ranges::partial_sort(candidates, candidates.begin() + static_cast<ptrdiff_t>(count), {}, distance);
  const bool crowded = count > 1 && std::get<0>(distance(candidates[1])) == 0;
  if (crowded && !octree.Cells()[index].is_split && octree.Cells()[index].side > 1) octree.Split(index);

  const ProbeOctree::Cell cell = octree.Cells()[index];
  if (!cell.is_split) {
    placed.of_cell.resize(octree.Cells().size());
    placed.of_cell[index].fill(kNone);
    std::ranges::copy(std::span(candidates).first(count), placed.of_cell[index].begin());
    return;
  }
  const float reach = count == 0 ? 0 : std::get<0>(distance(candidates[count - 1])) + Length(box.Size());
  std::erase_if(candidates, [&](uint32_t probe) { return std::get<0>(distance(probe)) > reach; });
  for (const uint32_t child : cell.children) {
    if (child != kNone) GiveNearest(octree, child, candidates, placed);
  }
}

}  // namespace

PlacedProbes PlaceGiven(ProbeOctree& octree, std::vector<Probe> probes) {
  PlacedProbes placed{std::move(probes)};
  std::vector<uint32_t> candidates;
  for (uint32_t i = 0; i < placed.probes.size(); ++i) {
    if ((placed.probes[i].flags & Probe::kBuried) == 0) candidates.push_back(i);
  }
  GiveNearest(octree, 0, std::move(candidates), placed);
  return placed;
}

}  // namespace bakefarm
