#pragma once

#include <span>
#include <vector>

#include "common/atlas/layer_plan.h"
#include "common/atlas/texels.h"

namespace bakefarm {

// A rough filter is six times as quick, and as good where there are very few samples.
enum class Care : uint8_t { kRough, kFine };

// Splits light into bands of detail, by its scale along each axis, and keeps as much of each band as stands
// out from the noise that the samples' own variance predicts there. A contact shadow is so smoothed far along
// its wall and not at all across it. No light crosses a broken link, and a texel with no variance is
// unchanged.
Image FilterBands(const Grid<TexelFlags>& flags, const BlockSums& sums, Care care = Care::kFine);

// The same for the first of a plan's layers. They may be negative, or directions. `sums` has their counts.
std::vector<Image> FilterBands(const Grid<TexelFlags>& flags, const BlockSums& sums,
                               std::span<const Grid<LayerSamples>> layers, const LayerPlan& plan, Care care);

}  // namespace bakefarm
