#pragma once

#include "worker/geometry/mapping.h"

namespace bakefarm {

// Finds the surface under any point of a block or its margin.
class BlockRaster {
 public:
  BlockRaster(const World& world, const Mapping& mapping, uint32_t block);

  const Rect& Region() const { return region_; }

  // The site nearest to a point of the page that lies in or near `texel`. None if the texel is unused.
  // Sites keep a little away from a chart's outline, where a neighbouring wall may stand or a crack may gape.
  Site Locate(Int2 texel, Vec2 at) const;

 private:
  uint32_t KeyOf(Int2 texel) const {
    return (texel.y - region_.low.y) * region_.Size().x + (texel.x - region_.low.x);
  }

  struct Candidate {
    uint32_t triangle;
    Corners<Vec2> uv;
    Vec2 low, high;
    std::array<Vec2, 2> gradients;  // Of the weights of corners 1 and 2. Not finite if it has no area.
    Vec3 least_weights;             // That a site may give each corner.

    Site SiteAt(Vec2 weights) const;
  };

  Rect region_;
  std::vector<Candidate> candidates_;
  Groups<uint32_t> by_texel_;
};

}  // namespace bakefarm
