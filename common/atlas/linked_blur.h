#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "common/atlas/texels.h"

namespace bakefarm {

// Visits each straight run of texels that are linked, one to the next, as (first index, stride, length).
// Rows come first, then columns.
template <typename Visit>
void ForEachLinkedRun(const Grid<TexelFlags>& flags, Visit visit) {
  const auto scan = [&](size_t first, size_t stride, int length, auto linked) {
    for (int start = 0, end = 1; start < length; start = end++) {
      while (end < length && linked(flags.cells[first + (end - 1) * stride])) ++end;
      visit(first + start * stride, stride, end - start);
    }
  };
  const auto [width, height] = flags.Size();
  for (size_t y = 0; std::cmp_less(y, height); ++y) {
    scan(y * width, 1, width, [](TexelFlags f) { return f.link_right; });
  }
  for (size_t x = 0; std::cmp_less(x, width); ++x) {
    scan(x, width, height, [](TexelFlags f) { return f.link_down; });
  }
}

// A box blur that never crosses a wall or leaves a chart. The box is 2 * radius wide. A chart's
// edges run through the centres of its outermost texels, so runs are mirrored there, which keeps the
// light that falls on each.
template <typename T>
void BlurLinked(const Grid<TexelFlags>& flags, int radius, Grid<T>& grid) {
  std::vector<T> padded;
  const float scale = 1 / static_cast<float>(2 * radius);
  ForEachLinkedRun(flags, [&](size_t first, size_t stride, int length) {
    if (length == 1) return;
    padded.resize(length + 2 * radius);
    for (int i = 0; i < length + 2 * radius; ++i) {
      int from = i - radius;
      while (from < 0 || from >= length) from = from < 0 ? -from : 2 * (length - 1) - from;
      padded[i] = grid.cells[first + from * stride];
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
