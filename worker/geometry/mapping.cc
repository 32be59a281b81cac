#include "worker/geometry/mapping.h"

#include "common/atlas/footprint.h"

namespace bakefarm {
namespace {

// Turning a face over swaps its edges 0 and 2.
uint32_t MirrorEdges(uint32_t edges) { return (edges & 2U) | (edges & 1U) << 2U | edges >> 2U; }

}  // namespace

Mapping::Mapping(const World& world, const Atlas& atlas)
    : texel_size_m(atlas.texel_size_m),
      pages(atlas.pages),
      blocks(atlas.pages),
      triangles(world.TriangleCount()),
      charts(world.TriangleCount(), kNone),
      border_edges(world.TriangleCount()) {
  Groups<uint32_t>::Entries binned;
  uint32_t first_chart = 0;
  for (size_t i = 0; i < world.instances.size(); ++i) {
    const WorldInstance& instance = world.instances[i];
    if (atlas.instances[i].layout == kNone) continue;
    const MeshLayout& layout = atlas.layouts[atlas.instances[i].layout];
    for (uint32_t t = instance.begin; t < instance.end; ++t) {
      const ChartTriangle& source = layout.triangles[t - instance.begin];
      if (source.chart == kNone) continue;
      const Placement& placement =
          atlas.placements[atlas.instances[i].first_placement + layout.sheet_of_chart[source.chart]];
      triangles[t] = {instance.InWorldOrder(source.uv), placement.page};
      for (Vec2& uv : triangles[t].uv) uv = uv + placement.offset.As<float>();
      charts[t] = first_chart + source.chart;
      border_edges[t] = instance.mirrored ? MirrorEdges(source.border_edges) : source.border_edges;
      blocks.ForEachIn(placement.page, FootprintBounds(triangles[t].uv, kLitReach).Grown(kSurveyMargin),
                       [&](uint32_t block) { binned.emplace_back(block, t); });
    }
    first_chart += layout.sheet_of_chart.size();
  }
  block_triangles = Groups<uint32_t>(blocks.Count(), binned);
}

}  // namespace bakefarm
