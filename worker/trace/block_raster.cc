#include "worker/trace/block_raster.h"

#include "common/atlas/footprint.h"

namespace bakefarm {
namespace {

constexpr float kBorderInsetTexels = 0.1F;
constexpr float kInnerInsetTexels = 0.002F;
constexpr float kMostShiftTexels = 0.3F;  // An inset slides a site along a sliver. This bounds how far.

Vec3 LeastWeights(const World& world, const Mapping& mapping, uint32_t triangle) {
  const Corners<Vec3>& p = world.positions[triangle];
  const float texel_size_m = mapping.TexelSizeM(world, triangle);
  const float cap = std::min(0.25F, kMostShiftTexels * texel_size_m / LongestEdge(p));
  const float twice_area = std::max(Length(AreaNormal(p)), 1e-30F);
  Vec3 least;
  for (int edge = 0; edge < 3; ++edge) {
    const float inset =
        texel_size_m * (mapping.IsBorder(triangle, edge) ? kBorderInsetTexels : kInnerInsetTexels);
    const int opposite = NextCorner(NextCorner(edge));
    least[opposite] = std::min(cap, inset * Length(p[NextCorner(edge)] - p[edge]) / twice_area);
  }
  return least;
}

}  // namespace

BlockRaster::BlockRaster(const World& world, const Mapping& mapping, uint32_t block)
    : region_(mapping.blocks[block].rect.Grown(kSurveyMargin)) {
  Groups<uint32_t>::Entries entries;
  for (const uint32_t triangle : mapping.block_triangles[block]) {
    const Corners<Vec2>& uv = mapping.triangles[triangle].uv;
    ForEachFootprintTexel(uv, kLitReach, region_,
                          [&](Int2 texel) { entries.emplace_back(KeyOf(texel), candidates_.size()); });
    const Vec2 a = (uv[1] - uv[0]) * (0.5F / SignedArea(uv));
    const Vec2 b = (uv[2] - uv[0]) * (0.5F / SignedArea(uv));
    candidates_.push_back({triangle,
                           uv,
                           Min(uv[0], Min(uv[1], uv[2])),
                           Max(uv[0], Max(uv[1], uv[2])),
                           {{{b.y, -b.x}, {-a.y, a.x}}},
                           LeastWeights(world, mapping, triangle)});
  }
  by_texel_ = Groups<uint32_t>(static_cast<size_t>(region_.Size().x) * region_.Size().y, entries);
}

Site BlockRaster::Candidate::SiteAt(Vec2 weights) const {
  const Vec3 kept = Max(Vec3{1 - weights.x - weights.y, weights.x, weights.y}, least_weights);
  return {triangle, Vec2{kept.y, kept.z} * (1 / (kept.x + kept.y + kept.z))};
}

Site BlockRaster::Locate(Int2 texel, Vec2 at) const {
  const std::span<const uint32_t> indices = by_texel_[KeyOf(texel)];
  for (const uint32_t index : indices) {
    const Candidate& candidate = candidates_[index];
    const Vec2 arm = at - candidate.uv[0];
    const Vec2 weights{Dot(arm, candidate.gradients[0]), Dot(arm, candidate.gradients[1])};
    if (MinComponent(Vec3{1 - weights.x - weights.y, weights.x, weights.y}) >= 0) {
      return candidate.SiteAt(weights);
    }
  }
  const Candidate* best = nullptr;
  NearestPoint nearest;
  for (const uint32_t index : indices) {
    const Candidate& candidate = candidates_[index];
    const Vec2 outside = Max(Max(candidate.low - at, at - candidate.high), {});
    if (Dot(outside, outside) >= nearest.distance_squared) continue;
    const NearestPoint point = NearestOnOutline(candidate.uv, at);
    if (point.distance_squared >= nearest.distance_squared) continue;
    best = &candidate;
    nearest = point;
  }
  return best == nullptr ? Site{} : best->SiteAt(nearest.weights);
}

}  // namespace bakefarm
