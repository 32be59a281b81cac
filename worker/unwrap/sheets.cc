#include "worker/unwrap/sheets.h"

#include <algorithm>
#include <utility>

#include "common/atlas/footprint.h"
#include "common/math/groups.h"

namespace bakefarm {
namespace {

constexpr Int2 kSmallestChart{2, 2};

void ShrinkBuried(Charts& charts, std::span<const uint8_t> buried) {
  constexpr Vec2 kMargin{0.5F + kChartInset, 0.5F + kChartInset};
  const auto span_of = [&](Int2 size) { return size.As<float>() - kMargin * 2; };
  for (ChartTriangle& triangle : charts.triangles) {
    if (triangle.chart == kNone || buried[triangle.chart] == 0) continue;
    const Vec2 scale = span_of(kSmallestChart) / span_of(charts.sizes[triangle.chart]);
    for (Vec2& uv : triangle.uv) uv = (uv - kMargin) * scale + kMargin;
  }
  for (size_t chart = 0; chart < buried.size(); ++chart) {
    if (buried[chart] != 0) charts.sizes[chart] = kSmallestChart;
  }
}

// The texels that a chart's reads reach, and `padding` more to their right and below.
Shape ShapeOf(const Charts& charts, std::span<const uint32_t> members, Int2 size, int padding) {
  std::vector<Shape::Run> runs;
  for (const uint32_t member : members) {
    ForEachFootprintRow(charts.triangles[member].uv, kReservedReach, {{}, size},
                        [&](int y, int begin, int end) {
                          for (int row = y; row <= y + padding; ++row) {
                            runs.push_back({row, begin, end - begin + padding});
                          }
                        });
  }
  return Shape::Union(size + Int2{padding, padding}, std::move(runs));
}

bool ChartsShareCells(const MeshLayout& layout, const PackingRules& rules) {
  const Rect sheet{{}, layout.sheet_sizes[0]};
  Grid<uint32_t> owners(sheet.high / Int2{rules.cell, rules.cell} + Int2{1, 1}, kNone);
  bool shared = false;
  for (const ChartTriangle& triangle : layout.triangles) {
    if (triangle.chart == kNone) continue;
    ForEachFootprintTexel(triangle.uv, kLitReach + static_cast<float>(rules.margin), sheet, [&](Int2 texel) {
      const uint32_t owner = std::exchange(owners[texel / Int2{rules.cell, rules.cell}], triangle.chart);
      shared = shared || (owner != kNone && owner != triangle.chart);
    });
  }
  return shared;
}

// No face is dropped, so those with no area are collapsed onto a point that has light.
void ParkDegenerateFaces(MeshLayout& layout) {
  const auto host = std::ranges::find_if(layout.triangles, [&](const ChartTriangle& triangle) {
    return triangle.chart != kNone && layout.sheet_of_chart[triangle.chart] == 0;
  });
  if (host == layout.triangles.end()) layout.sheet_sizes = {kSmallestChart};
  const Vec2 point = host == layout.triangles.end() ? Vec2{1, 1} : host->uv[0];
  for (ChartTriangle& triangle : layout.triangles) {
    if (triangle.chart == kNone) triangle.uv = {point, point, point};
  }
}

}  // namespace

MeshLayout PackSheets(Charts charts, std::span<const uint8_t> buried, int page_size, int padding,
                      const PackingRules& rules) {
  ShrinkBuried(charts, buried);
  const Groups<uint32_t> members = TrianglesByChart(charts);
  std::vector<Shape> shapes;
  shapes.reserve(charts.sizes.size());
  for (size_t chart = 0; chart < charts.sizes.size(); ++chart) {
    shapes.push_back(ShapeOf(charts, members[chart], charts.sizes[chart], padding).InCells(rules));
  }
  const Packing packing = PackCells(shapes, page_size, rules.cell);

  MeshLayout layout{.triangles = std::move(charts.triangles), .sheet_sizes = packing.page_sizes};
  for (const Placement& placement : packing.placements) layout.sheet_of_chart.push_back(placement.page);
  for (ChartTriangle& triangle : layout.triangles) {
    if (triangle.chart == kNone) continue;
    const Int2 offset = packing.placements[triangle.chart].offset + Int2{rules.margin, rules.margin};
    for (Vec2& uv : triangle.uv) uv = uv + offset.As<float>();
  }
  ParkDegenerateFaces(layout);
  return layout;
}

AuthoredLayout ApplyRules(AuthoredLayout authored, const PackingRules& rules, bool keep_unsound) {
  if (!authored.fault.empty() || rules.cell == 1) return authored;
  MeshLayout& layout = authored.layout;
  const Int2 margin{rules.margin, rules.margin};
  layout.border += rules.margin;
  layout.sheet_sizes[0] = layout.sheet_sizes[0] + margin * 2;
  for (ChartTriangle& triangle : layout.triangles) {
    for (Vec2& uv : triangle.uv) uv = uv + margin.As<float>();
  }
  if (keep_unsound || !ChartsShareCells(layout, rules)) return authored;
  return {.fault = "lie too close together for compressed blocks or mips"};
}

Packing PackPages(std::span<const Int2> sheet_sizes, int page_size, const PackingRules& rules) {
  std::vector<Shape> shapes;
  shapes.reserve(sheet_sizes.size());
  for (const Int2 size : sheet_sizes) {
    shapes.push_back(Shape::Rectangle({CeilDiv(size.x, rules.cell), CeilDiv(size.y, rules.cell)}));
  }
  Packing packing = PackCells(shapes, page_size, rules.cell);
  for (Int2& size : packing.page_sizes) size = {RoundUp(size.x, 4), RoundUp(size.y, 4)};
  return packing;
}

}  // namespace bakefarm
