#pragma once

#include <cstdint>
#include <vector>

#include "worker/trace/guide.h"

namespace bakefarm {

// The first bounces of one texel, about +Z. They are drawn together, a step at a time, so that each
// step is a short loop that vectorises.
struct FirstBounces {
  // For `count` consecutive Sobol points. `guide` may be null.
  void Draw(uint32_t seed, uint32_t first_index, uint32_t count, uint32_t dimension, const Guide* guide);

  std::vector<Vec2> squares;  // Where each falls on the guide.
  std::vector<float> weights;
  std::vector<Vec3> directions;
};

}  // namespace bakefarm
