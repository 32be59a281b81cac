#pragma once

#include <span>
#include <vector>

#include "worker/unwrap/adjacency.h"

namespace bakefarm {

struct FlatChart {
  std::vector<Corners<Vec2>> uvs;  // One for each member.
  Int2 size;
};

// Projects faces along `axis`, turns them to fit the smallest rectangle, and stretches that a little
// so that its sides run through texel centres. A rectangular wall then needs no texels outside itself.
// Its texels are `stretch` times longer along it than across it.
FlatChart Flatten(const std::vector<Face>& faces, std::span<const uint32_t> members, Vec3 axis, float stretch,
                  int max_side);

}  // namespace bakefarm
