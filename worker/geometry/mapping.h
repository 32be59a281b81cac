#pragma once

#include <cstdint>
#include <vector>

#include "common/atlas/blocks.h"
#include "common/math/groups.h"
#include "worker/geometry/world.h"

namespace bakefarm {

// How far beyond its block a survey looks.
inline constexpr int kSurveyMargin = 2;

struct MappedTriangle {
  Corners<Vec2> uv;  // On its page, in texels.
  uint32_t page = kNone;
};

// An atlas expanded to match a World: where each triangle lies on the pages.
struct Mapping {
  Mapping(const World& world, const Atlas& atlas);

  bool IsBorder(uint32_t triangle, int edge) const { return (border_edges[triangle] >> edge & 1) != 0; }
  HOST_DEVICE Vec2 PageUv(const Site& site) const {
    return Interpolate(triangles[site.triangle].uv, site.weights);
  }
  float TexelSizeM(const World& world, uint32_t triangle) const {
    return texel_size_m / (world.TraitsOf(triangle).texel_scale * world.MeshScaleOf(triangle));
  }

  float texel_size_m;  // At a texel scale of 1.
  std::vector<Page> pages;
  BlockIndex blocks;
  std::vector<MappedTriangle> triangles;
  std::vector<uint32_t> charts;  // Each instance's charts have numbers of their own.
  std::vector<uint8_t> border_edges;
  Groups<uint32_t> block_triangles;  // Those that may reach a block or its margin.

  static auto Fields(auto& self) {
    return std::tie(self.texel_size_m, self.pages, self.blocks, self.triangles, self.charts,
                    self.border_edges, self.block_triangles);
  }
};

}  // namespace bakefarm
