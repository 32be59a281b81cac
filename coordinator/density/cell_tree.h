#pragma once

#include <tuple>
#include <vector>

#include "common/atlas/density_cells.h"
#include "common/atlas/layout.h"
#include "common/scene/mesh.h"

namespace bakefarm {

// Undoes the stretch that fits each chart to whole texels. `mesh` is what was unwrapped.
Charts AtTrueSize(Charts charts, const Mesh& mesh);

struct CellNode {
  DensityCell cell;
  uint32_t first_child = kNone;  // The second follows it.
  // As measured in a leaf, and summed over the sampled instances.
  CellLight measured;
  uint32_t sampled = 0;
  // Of one instance, over all the leaves below. The errors are multiplied by the area that has them.
  float area = 0, open_area = 0;
  AxisErrors errors;

  bool IsLeaf() const { return first_child == kNone; }
};

// The charts of one mesh, each halved until its cells are small enough to measure.
struct CellTree {
  // Node i is the root of chart i. Children come after their parents.
  std::vector<CellNode> nodes;
  uint32_t chart_count = 0;
  std::vector<uint32_t>
      waiting;  // Leaves that are yet to be measured, in an order that keeps neighbours near.

  CellTree() = default;
  // A chart of less than two steps is not measured.
  CellTree(const Charts& charts, float step);

  // Has a leaf measured again, with points this far apart.
  void Refine(uint32_t leaf, float step);

  // Fills in each node's totals. Errors in light that is darker than `darkness` count for less. `unseen` is
  // the share of the instances that was not sampled.
  void Total(float darkness, float unseen);

  // Calls `visit(node)` for the nodes of a chart that touch a rectangle and that `stops(node)`, or are
  // leaves.
  template <typename Stops, typename Visit>
  void Descend(uint32_t node, const ChartRect& rect, const Stops& stops, const Visit& visit) const {
    if (!nodes[node].cell.rect.Touches(rect)) return;
    if (nodes[node].IsLeaf() || stops(node)) {
      visit(node);
      return;
    }
    Descend(nodes[node].first_child, rect, stops, visit);
    Descend(nodes[node].first_child + 1, rect, stops, visit);
  }

  static auto Fields(auto& self) { return std::tie(self.nodes, self.chart_count, self.waiting); }
};

}  // namespace bakefarm
