#pragma once

#include <vector>

#include "coordinator/density/cell_tree.h"

namespace bakefarm {

// In the units of a CellTree.
struct PlanRules {
  float price = 0;   // The error, times the area that has it, that a texel must remove.
  float finest = 0;  // Texel.
  float padding = 0;
  bool may_split = true;
};

struct PlanTotals {
  double texels = 0;        // On the pages, with the gutters and gaps.
  double inner_texels = 0;  // Under open surface.
  double log_sizes = 0;     // Summed over those.

  static PlanTotals Of(double texels, double open_area, double texel) {
    const double inner = open_area / Square(texel);
    return {texels, inner, inner * std::log(texel)};
  }
  void Add(const PlanTotals& other, double weight) {
    texels += other.texels * weight;
    inner_texels += other.inner_texels * weight;
    log_sizes += other.log_sizes * weight;
  }
};

// Divides each chart into parts, and gives each a texel size, so that the error that is left and the price of
// the texels add up to the least.
class TexelPlan {
 public:
  TexelPlan(const CellTree& tree, const PlanRules& rules);

  const PlanTotals& Totals() const { return totals_; }
  // The mean side of a node's texels, or 0 if it is divided further.
  float TexelOf(uint32_t node) const { return texels_[node]; }
  // How many times longer they are along a chart than across it.
  float StretchOf(uint32_t chart) const { return stretches_[chart]; }

 private:
  std::vector<float> texels_, stretches_;
  PlanTotals totals_;
};

}  // namespace bakefarm
