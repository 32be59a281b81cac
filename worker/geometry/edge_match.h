#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "common/math/vec.h"

namespace bakefarm {

struct Segment {
  Vec3 from, to;
  float tolerance = 0;  // How far from it another segment may lie.
};

// A stretch along which two segments run together, in opposite directions.
struct EdgeMatch {
  std::array<uint32_t, 2> segments{};
  // Where the stretch starts (x) and ends (y), as fractions along each segment.
  std::array<Vec2, 2> fractions;
};

// The edges of neighbouring faces meet like this even where they share no vertex: at T-junctions,
// across hairline cracks and between separate meshes.
std::vector<EdgeMatch> MatchEdges(std::span<const Segment> segments);

}  // namespace bakefarm
