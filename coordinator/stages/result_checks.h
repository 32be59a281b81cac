#pragma once

// Parts of the checks that a worker's result must pass before it is merged.

#include <algorithm>

#include "common/atlas/layout.h"
#include "common/image/grid.h"

namespace bakefarm {

template <typename T>
bool Covers(const Grid<T>& grid, const Rect& rect) {
  return grid.rect == rect && grid.cells.size() == static_cast<size_t>(rect.Size().x) * rect.Size().y;
}

inline bool AllFinite(const std::vector<Rgb>& colors) {
  return std::ranges::all_of(colors, [](Rgb color) { return IsFinite(color); });
}

inline bool AllFinite(const std::vector<PackedRgb>& colors) {
  return std::ranges::all_of(colors, &PackedRgb::IsSound);
}

inline bool AreSound(const std::vector<ChartTriangle>& triangles, size_t count, size_t charts) {
  return triangles.size() == count && std::ranges::all_of(triangles, [&](const ChartTriangle& t) {
           return (t.chart == kNone || t.chart < charts) && std::isfinite(SignedArea(t.uv));
         });
}

inline bool IsSound(const MeshLayout& layout, size_t triangles) {
  return AreSound(layout.triangles, triangles, layout.sheet_of_chart.size()) &&
         std::ranges::all_of(layout.sheet_of_chart,
                             [&](uint32_t sheet) { return sheet < layout.sheet_sizes.size(); });
}

}  // namespace bakefarm
