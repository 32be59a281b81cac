#pragma once

// Where the rays of a key lamp start and end. Every texel uses the same, so that a shadow has no noise.

#include <array>

#include "common/math/vec.h"

namespace bakefarm {

struct KeyPoint {
  Vec2 offset;               // In texels from the centre.
  Vec2 on_lamp{0.5F, 0.5F};  // In the unit square.
};

// The centres of N cells of an N by N grid, one in each row and column, whose mean is the middle.
template <size_t N>
constexpr std::array<KeyPoint, N> Lattice(size_t first_row, size_t rows_a_column) {
  const auto center = [](size_t cell) { return (static_cast<float>(cell % N) + 0.5F) / N - 0.5F; };
  std::array<KeyPoint, N> points;
  for (size_t i = 0; i < N; ++i) points[i].offset = {center(i), center(first_row + i * rows_a_column)};
  return points;
}

inline constexpr std::array<KeyPoint, 1> kCenterPattern{};
// These go to the rim of a sun, so as to find the whole of its penumbra.
inline constexpr std::array<KeyPoint, 4> kCoarsePattern = {{{{-0.375F, -0.125F}, {0, 0.5F}},
                                                            {{-0.125F, 0.375F}, {0.5F, 1}},
                                                            {{0.125F, -0.375F}, {0.5F, 0}},
                                                            {{0.375F, 0.125F}, {1, 0.5F}}}};
inline constexpr std::array<KeyPoint, 16> kFinePattern = Lattice<16>(2, 5);

// Opposite points of the texel go to opposite points of the sun, so the middle of a penumbra is half lit.
inline constexpr std::array<KeyPoint, 128> kSoftPattern = [] {
  constexpr size_t kCount = 128;
  std::array<KeyPoint, kCount> points = Lattice<kCount>(24, 49);
  const std::array<KeyPoint, kCount> on_lamp = Lattice<kCount>(19, 39);
  for (size_t i = 0; i < kCount; ++i) {
    points[i].on_lamp = on_lamp[(11 * i + 5) % kCount].offset + Vec2{0.5F, 0.5F};
  }
  return points;
}();

}  // namespace bakefarm
