#pragma once

#include <span>
#include <vector>

#include "common/atlas/layout.h"

namespace bakefarm {

// A set of texels, as runs along its rows.
struct Shape {
  struct Run {
    int y, begin, length;
  };

  static Shape Rectangle(Int2 size);

  Int2 size;
  std::vector<Run> runs;
};

// Places shapes without overlap on as few and as small pages as it can. Small shapes fill the holes in
// large ones. No shape may be larger than `max_side`.
Packing Pack(std::span<const Shape> shapes, int max_side);

}  // namespace bakefarm
