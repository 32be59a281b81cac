#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "common/atlas/texels.h"

namespace bakefarm {

// Visits each run of texels that are linked, one to the next, along rows or `down` columns, as (first
// index, stride, length).
template <typename Visit>
void ForEachLinkedRun(const Grid<TexelFlags>& flags, bool down, Visit visit) {
  const auto [width, height] = flags.Size();
  const size_t stride = down ? width : 1;
  const int length = down ? height : width;
  for (size_t line = 0; std::cmp_less(line, down ? width : height); ++line) {
    const size_t first = down ? line : line * width;
    const auto linked = [&](int i) {
      return down ? flags.cells[first + i * stride].link_down : flags.cells[first + i].link_right;
    };
    for (int start = 0, end = 1; start < length; start = end++) {
      while (end < length && linked(end - 1)) ++end;
      visit(first + start * stride, stride, end - start);
    }
  }
}

// Rows, then columns.
template <typename Visit>
void ForEachLinkedRun(const Grid<TexelFlags>& flags, Visit visit) {
  for (const bool down : {false, true}) ForEachLinkedRun(flags, down, visit);
}

// A chart's edges run through the centres of its outermost texels, so runs are mirrored there, which keeps
// the light that falls on each.
inline int Mirrored(int index, int length) {
  if (length == 1) return 0;
  while (index < 0 || index >= length) index = index < 0 ? -index : 2 * (length - 1) - index;
  return index;
}

// A box blur that never crosses a wall or leaves a chart. The box is 2 * radius wide.
template <typename T>
void BlurLinked(const Grid<TexelFlags>& flags, int radius, Grid<T>& grid) {
  std::vector<T> padded;
  const float scale = 1 / static_cast<float>(2 * radius);
  ForEachLinkedRun(flags, [&](size_t first, size_t stride, int length) {
    if (length == 1) return;
    padded.resize(length + 2 * radius);
    for (int i = 0; i < length + 2 * radius; ++i) {
      padded[i] = grid.cells[first + Mirrored(i - radius, length) * stride];
    }
    // Summed afresh for each texel: a running sum would leave a bright texel's rounding in dark ones.
    for (int i = 0; i < length; ++i) {
      T sum = (padded[i] + padded[i + 2 * radius]) * 0.5F;
      for (int k = 1; k < 2 * radius; ++k) sum = sum + padded[i + k];
      grid.cells[first + i * stride] = sum * scale;
    }
  });
}

// Roughly how many texels each one is linked to, counting at most `side` in each direction.
inline Grid<float> LinkedSupport(const Grid<TexelFlags>& flags, int side) {
  Grid<float> support(flags.rect, 1);
  ForEachLinkedRun(flags, [&](size_t first, size_t stride, int length) {
    for (int i = 0; i < length; ++i) {
      support.cells[first + i * stride] *= static_cast<float>(std::min(length, side));
    }
  });
  return support;
}

}  // namespace bakefarm
