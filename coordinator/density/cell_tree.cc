#include "coordinator/density/cell_tree.h"

#include <algorithm>

namespace bakefarm {
namespace {

constexpr float kLongestCellSteps = 10;
// The error along each axis, at a texel of 1, that is assumed of a chart too small to measure, and of
// instances not sampled.
constexpr float kErrorOfSpeck = 0.02F;
constexpr float kErrorOfUnseen = 0.005F;
// A shadow's corner may reach into a cell and miss its strips, so each takes some of its neighbours' error.
constexpr float kShareOfNeighbour = 0.1F;
// A few paths may find no light where there is some. Each cell is credited with one that found this many
// times the darkness.
constexpr float kLightOfLuckyPath = 20;
// An error that is smaller than this is mostly lost in the noise.
constexpr float kFaintError = 0.005F;

float Noticed(float error) { return error * error / (error + kFaintError); }

AxisErrors MeanErrorsOf(const CellNode& leaf, float darkness, float unseen) {
  const CellLight& light = leaf.measured;
  const auto sampled = static_cast<float>(leaf.sampled);
  const float brightness =
      light.brightness / std::max(sampled, 1.0F) + kLightOfLuckyPath * darkness / (light.paths + 1);
  const float weight = brightness / (brightness + darkness + 1e-30F);
  AxisErrors errors;
  for (int axis = 0; axis < 2; ++axis) {
    const float chart_length = axis == 0 ? leaf.cell.chart_size.x : leaf.cell.chart_size.y;
    for (int octave = 0; octave < kTexelOctaves; ++octave) {
      const float texel = std::min(TexelOfOctave(static_cast<float>(octave)), chart_length);
      errors.along[axis][octave] = leaf.sampled == 0
                                       ? kErrorOfSpeck * texel
                                       : weight * Noticed(light.errors.along[axis][octave] / sampled) +
                                             unseen * kErrorOfUnseen * texel;
    }
  }
  return errors;
}

}  // namespace

Charts AtTrueSize(Charts charts, const Mesh& mesh) {
  std::vector<Vec2> stretches(charts.sizes.size());
  std::vector<float> areas(charts.sizes.size());
  for (size_t t = 0; t < charts.triangles.size(); ++t) {
    const ChartTriangle& triangle = charts.triangles[t];
    if (triangle.chart == kNone) continue;
    const Corners<Vec3> p = mesh.At(mesh.positions, t);
    const Vec2 first = triangle.uv[1] - triangle.uv[0];
    const Vec2 second = triangle.uv[2] - triangle.uv[0];
    // The length in space of a step along each axis, times the area in the chart.
    stretches[triangle.chart] =
        stretches[triangle.chart] + Vec2{Length((p[1] - p[0]) * second.y - (p[2] - p[0]) * first.y),
                                         Length((p[2] - p[0]) * first.x - (p[1] - p[0]) * second.x)};
    areas[triangle.chart] += std::abs(Cross(first, second));
  }
  for (ChartTriangle& triangle : charts.triangles) {
    if (triangle.chart == kNone || areas[triangle.chart] == 0) continue;
    for (Vec2& uv : triangle.uv) uv = uv * stretches[triangle.chart] * (1 / areas[triangle.chart]);
  }
  return charts;
}

CellTree::CellTree(const Charts& charts, float step)
    : nodes(charts.sizes.size()), chart_count(charts.sizes.size()) {
  for (const ChartTriangle& triangle : charts.triangles) {
    if (triangle.chart == kNone) continue;
    nodes[triangle.chart].cell.rect.Add(ChartRect::Around(triangle.uv));
    nodes[triangle.chart].measured.area += std::abs(SignedArea(triangle.uv));
  }
  for (uint32_t chart = 0; chart < chart_count; ++chart) {
    CellNode& root = nodes[chart];
    root.cell = {chart, root.cell.rect, root.cell.rect.Size(), root.cell.rect.LongSide()};
    root.measured.open_area = root.measured.area;
    if (root.cell.rect.LongSide() >= 2 * step) Refine(chart, step);
  }
}

void CellTree::Refine(uint32_t leaf, float step) {
  nodes[leaf] = {.cell = nodes[leaf].cell};
  nodes[leaf].cell.step = step;
  const ChartRect rect = nodes[leaf].cell.rect;
  if (rect.LongSide() <= kLongestCellSteps * step) {
    waiting.push_back(leaf);
    return;
  }
  const Vec2 half = rect.Size().x >= rect.Size().y ? Vec2{rect.Size().x / 2, 0} : Vec2{0, rect.Size().y / 2};
  const uint32_t first = nodes.size();
  nodes.resize(first + 2, CellNode(nodes[leaf]));
  nodes[leaf].first_child = first;
  nodes[first].cell.rect.high = rect.high - half;
  nodes[first + 1].cell.rect.low =
      half.x > 0 ? Vec2{rect.high.x - half.x, rect.low.y} : Vec2{rect.low.x, rect.high.y - half.y};
  Refine(first, step);
  Refine(first + 1, step);
}

void CellTree::Total(float darkness, float unseen) {
  std::vector<AxisErrors> means(nodes.size());
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (nodes[i].IsLeaf()) means[i] = MeanErrorsOf(nodes[i], darkness, unseen);
  }
  for (size_t i = nodes.size(); i-- > 0;) {
    CellNode& node = nodes[i];
    if (!node.IsLeaf()) {
      const CellNode& a = nodes[node.first_child];
      const CellNode& b = nodes[node.first_child + 1];
      node.area = a.area + b.area;
      node.open_area = a.open_area + b.open_area;
      node.errors = a.errors;
      node.errors.Merge(b.errors, std::plus());
      continue;
    }
    const float share = 1 / std::max(static_cast<float>(node.sampled), 1.0F);
    node.area = node.measured.area * share;
    node.open_area = node.measured.open_area * share;
    node.errors = means[i];
    const auto borrow = [&](uint32_t other) {
      // A small neighbour says little of a large cell.
      const float part = kShareOfNeighbour * std::min(1.0F, nodes[other].cell.step / node.cell.step);
      node.errors.Merge(means[other], [&](float own, float near) { return std::max(own, part * near); });
    };
    if (node.open_area > 0) Descend(node.cell.chart, node.cell.rect, [](uint32_t) { return false; }, borrow);
    for (ErrorCurve& curve : node.errors.along) {
      for (float& error : curve) error *= node.area;
    }
  }
}

}  // namespace bakefarm
