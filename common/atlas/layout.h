#pragma once

// Where surfaces lie on the lightmaps. Triangles are flattened into charts; the charts of a mesh are
// packed into a sheet (or several, if one page cannot hold them); each instance gets its own copy of
// that sheet on a page of its tile. All coordinates are in texels.

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "common/math/groups.h"
#include "common/math/triangle.h"
#include "common/scene/material.h"

namespace bakefarm {

// A chart of n texels spans from the centre of the first to the centre of the last, less this margin
// at each end, so that rounding in an engine never reaches the next chart.
inline constexpr float kChartInset = 0.125F;

struct ChartTriangle {
  Corners<Vec2> uv;
  uint32_t chart = kNone;     // None for a face with no area.
  uint32_t border_edges = 0;  // Bit i: edge i is on the chart's outline.
};

// Flattened but not yet packed: each chart has coordinates of its own.
struct Charts {
  std::vector<ChartTriangle> triangles;
  std::vector<Int2> sizes;

  static auto Fields(auto& self) { return std::tie(self.triangles, self.sizes); }
};

inline Groups<uint32_t> TrianglesByChart(const Charts& charts) {
  Groups<uint32_t>::Entries entries;
  for (uint32_t t = 0; t < charts.triangles.size(); ++t) {
    if (charts.triangles[t].chart != kNone) entries.emplace_back(charts.triangles[t].chart, t);
  }
  return {charts.sizes.size(), entries};
}

// The lightmap UVs of one mesh at one scale.
struct MeshLayout {
  std::vector<ChartTriangle> triangles;  // On their chart's sheet.
  std::vector<uint32_t> sheet_of_chart;
  std::vector<Int2> sheet_sizes;
  // Texels round the sheet that TEXCOORD_1's unit square leaves out. Only authored UVs have any.
  int border = 0;

  bool IsAuthored() const { return border > 0; }
  uint32_t SheetOf(size_t triangle) const {
    return triangles[triangle].chart == kNone ? 0 : sheet_of_chart[triangles[triangle].chart];
  }

  static auto Fields(auto& self) {
    return std::tie(self.triangles, self.sheet_of_chart, self.sheet_sizes, self.border);
  }
};

// The verdict on a mesh's own TEXCOORD_1: a layout, or why there is none.
struct AuthoredLayout {
  MeshLayout layout;
  std::string fault;

  static auto Fields(auto& self) { return std::tie(self.layout, self.fault); }
};

struct Placement {
  uint32_t page = 0;
  Int2 offset;
};

// Shapes packed into as few rectangles as will hold them: charts into sheets, or sheets into pages.
struct Packing {
  std::vector<Placement> placements;
  std::vector<Int2> page_sizes;

  static auto Fields(auto& self) { return std::tie(self.placements, self.page_sizes); }
};

struct Page {
  Int2 size;
  uint32_t tile = 0;
};

struct InstanceLayout {
  uint32_t layout = kNone;       // None if it has no lightmap.
  uint32_t first_placement = 0;  // One follows for each of the layout's sheets.
};

template <typename Layout>
struct AtlasOf {
  float texel_size_m = 0;
  std::vector<Layout> layouts;
  std::vector<InstanceLayout> instances;  // As in Scene::instances.
  std::vector<Placement> placements;
  std::vector<Page> pages;

  uint64_t TexelCount() const {
    uint64_t count = 0;
    for (const Page& page : pages) count += static_cast<uint64_t>(page.size.x) * page.size.y;
    return count;
  }

  static auto Fields(auto& self) {
    return std::tie(self.texel_size_m, self.layouts, self.instances, self.placements, self.pages);
  }
};
using Atlas = AtlasOf<MeshLayout>;

}  // namespace bakefarm
