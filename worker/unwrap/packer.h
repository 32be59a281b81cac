#pragma once

#include <span>
#include <vector>

#include "common/atlas/layout.h"

namespace bakefarm {

// As in tasks.proto. The defaults let charts touch.
struct PackingRules {
  int cell = 1;
  int margin = 0;
};

// A set of texels, as runs along its rows.
struct Shape {
  struct Run {
    int y, begin, length;
  };

  static Shape Rectangle(Int2 size);
  // The runs may overlap, and come in any order.
  static Shape Union(Int2 size, std::vector<Run> runs);

  // The cells that it claims when it lies the margin away from the corner of one.
  Shape InCells(const PackingRules& rules) const;

  Int2 size;
  std::vector<Run> runs;
};

// Places shapes without overlap on as few and as small pages as it can. Small shapes fill the holes in
// large ones. No shape may be larger than `max_side`.
Packing Pack(std::span<const Shape> shapes, int max_side);
// The same for shapes that are measured in cells. `max_side` and the result are in texels.
Packing PackCells(std::span<const Shape> shapes, int max_side, int cell);

}  // namespace bakefarm
