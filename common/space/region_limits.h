#pragma once

#include <cstdint>

namespace bakefarm {

// What a worker holds for each triangle of a scene that it traces.
inline constexpr double kTracedTriangleBytes = 280;

// A region's passes follow one another, and loading it takes one thread, so one region cannot keep many busy.
constexpr size_t RegionsAtOnce(size_t threads) { return 2 + threads / 6; }

}  // namespace bakefarm
