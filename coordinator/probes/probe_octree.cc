#include "coordinator/probes/probe_octree.h"

namespace bakefarm {

ProbeOctree::ProbeOctree(const ProbeSurvey& survey) : grid_(survey.grid) {
  constexpr int kLargestSideAtSurface = 4;
  constexpr float kLeastCellsAcross = 4;
  const auto root_side = static_cast<int>(std::lround(grid_.cube.size / grid_.spacing_m));
  for (const Int3 cell : survey.touched) {
    int side = 2;
    while (side <= root_side && touched_.insert(KeyOf(cell * 2, side)).second) side *= 2;
  }
  cells_.push_back({{}, root_side});
  for (uint32_t i = 0; i < cells_.size(); ++i) {
    const Cell& cell = cells_[i];
    const bool vast = CubeOf(cell).size * kLeastCellsAcross > MaxComponent(grid_.bounds.Size());
    if (cell.side > kLargestSideAtSurface && (vast || HoldsSurface(cell))) Split(i);
  }
}

void ProbeOctree::Split(uint32_t index) {
  const Cell half{cells_[index].corner, cells_[index].side / 2};
  cells_[index].is_split = true;
  for (uint32_t octant = 0; octant < kOctants; ++octant) {
    const Cell child{half.CornerAt(octant), half.side};
    // With room for rounding, as a lookup finds its cell by other sums.
    const bool served = CubeOf(child).AsBox().Overlaps(grid_.bounds.Grown(0.01F * grid_.spacing_m));
    cells_[index].children[octant] = served ? cells_.size() : kNone;
    if (served) cells_.push_back(child);
  }
}

std::vector<uint32_t> ProbeOctree::Leaves() const {
  std::vector<uint32_t> leaves;
  for (std::vector<uint32_t> stack = {0}; !stack.empty();) {
    const uint32_t index = stack.back();
    stack.pop_back();
    if (index == kNone) continue;
    if (const Cell& cell = cells_[index]; cell.is_split) {
      stack.insert(stack.end(), cell.children.rbegin(), cell.children.rend());
    } else {
      leaves.push_back(index);
    }
  }
  return leaves;
}

ProbeLink ProbeOctree::AddNodes(std::vector<ProbeLink> links, std::vector<ProbeNode>& nodes) const {
  for (size_t i = cells_.size(); i-- > 0;) {
    if (!cells_[i].is_split) continue;
    links[i] = {ProbeLink::Kind::kNode, nodes.size()};
    ProbeNode& node = nodes.emplace_back();
    for (uint32_t octant = 0; octant < kOctants; ++octant) {
      if (const uint32_t child = cells_[i].children[octant]; child != kNone) node[octant] = links[child];
    }
  }
  return links[0];
}

}  // namespace bakefarm
