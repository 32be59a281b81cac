#pragma once

#include <span>
#include <vector>

#include "common/atlas/layer_plan.h"
#include "common/atlas/texels.h"

namespace bakefarm {

// Splits light into bands of detail, by its scale along each axis, and keeps as much of each band as stands
// out from the noise that the samples' own variance predicts there. A contact shadow is so smoothed far along
// its wall and not at all across it. No light crosses a broken link, and a texel with no variance is
// unchanged.
Image FilterBands(const Grid<TexelFlags>& flags, const BlockSums& sums);

// The same for the first of a plan's layers. They may be negative, or directions. `sums` has their counts.
std::vector<Image> FilterBands(const Grid<TexelFlags>& flags, const BlockSums& sums,
                               std::span<const Grid<LayerSamples>> layers, const LayerPlan& plan);

}  // namespace bakefarm
