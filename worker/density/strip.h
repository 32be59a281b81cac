#pragma once

#include <array>
#include <vector>

#include "common/atlas/density_cells.h"

namespace bakefarm {

inline constexpr int kStripDirections = 8;

struct StripPoint {
  enum class Place : uint8_t { kOffChart, kBuried, kOpen };

  Place place = Place::kOffChart;
  bool walled = false;  // Off from the point before it.
  float coverage = 1;   // The share of it that alpha leaves.
  float direct = 0;     // Brightness, from lamps.
  float facing = 1;     // How much of the ambient light its normal lets it have, beside the other points.
  // To what is nearest in each direction, in the chart's units. All points look in the same directions.
  std::array<float, kStripDirections> distances{};
};

// Evenly spaced points along one axis of a chart.
struct Strip {
  std::vector<StripPoint> points;
  float spacing = 0;
  float chart_length = 0;  // Along the same axis.
};

// The mean relative error that spacing texels along the strip would leave. `ambient` is the brightness of all
// light but the lamps'.
ErrorCurve ErrorsAlong(const Strip& strip, float ambient);

}  // namespace bakefarm
