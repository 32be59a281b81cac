#pragma once

// Eight values side by side, for loops that the compiler turns into vector instructions.

#include <array>

#include "common/math/vec.h"

namespace bakefarm {

inline constexpr int kLaneCount = 8;
using Lanes = std::array<float, kLaneCount>;

struct VectorLanes {
  Lanes x{}, y{}, z{};

  HOST_DEVICE Vec3 operator[](int i) const { return {x[i], y[i], z[i]}; }
  void Set(int i, Vec3 v) {
    x[i] = v.x;
    y[i] = v.y;
    z[i] = v.z;
  }
};

}  // namespace bakefarm
