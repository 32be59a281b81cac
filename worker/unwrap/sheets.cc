#include "worker/unwrap/sheets.h"

#include <algorithm>

#include "common/math/groups.h"
#include "worker/geometry/footprint.h"
#include "worker/unwrap/packer.h"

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
  Shape shape{.size = size + Int2{padding, padding}};
  std::vector<Shape::Run> runs;
  for (const uint32_t member : members) {
    ForEachFootprintRow(charts.triangles[member].uv, kReservedReach, {{}, size},
                        [&](int y, int begin, int end) {
                          for (int row = y; row <= y + padding; ++row) {
                            runs.push_back({row, begin, end - begin + padding});
                          }
                        });
  }
  std::ranges::sort(runs, {}, [](const Shape::Run& run) { return std::pair(run.y, run.begin); });
  for (const Shape::Run& run : runs) {
    Shape::Run* last = shape.runs.empty() ? nullptr : &shape.runs.back();
    if (last != nullptr && last->y == run.y && run.begin <= last->begin + last->length) {
      last->length = std::max(last->length, run.begin + run.length - last->begin);
    } else {
      shape.runs.push_back(run);
    }
  }
  return shape;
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

MeshLayout PackSheets(Charts charts, std::span<const uint8_t> buried, int page_size, int padding) {
  ShrinkBuried(charts, buried);
  const Groups<uint32_t> members = TrianglesByChart(charts);
  std::vector<Shape> shapes;
  shapes.reserve(charts.sizes.size());
  for (size_t chart = 0; chart < charts.sizes.size(); ++chart) {
    shapes.push_back(ShapeOf(charts, members[chart], charts.sizes[chart], padding));
  }
  const Packing packing = Pack(shapes, page_size);

  MeshLayout layout{.triangles = std::move(charts.triangles), .sheet_sizes = packing.page_sizes};
  for (const Placement& placement : packing.placements) layout.sheet_of_chart.push_back(placement.page);
  for (ChartTriangle& triangle : layout.triangles) {
    if (triangle.chart == kNone) continue;
    for (Vec2& uv : triangle.uv) uv = uv + packing.placements[triangle.chart].offset.As<float>();
  }
  ParkDegenerateFaces(layout);
  return layout;
}

Packing PackPages(std::span<const Int2> sheet_sizes, int page_size) {
  std::vector<Shape> shapes;
  shapes.reserve(sheet_sizes.size());
  for (const Int2 size : sheet_sizes) shapes.push_back(Shape::Rectangle(size));
  Packing packing = Pack(shapes, page_size);
  for (Int2& size : packing.page_sizes) size = {RoundUp(size.x, 4), RoundUp(size.y, 4)};
  return packing;
}

}  // namespace bakefarm
