#include "common/atlas/density_cells.h"

#include <absl/container/inlined_vector.h>

namespace bakefarm {
namespace {

using Polygon = absl::InlinedVector<Vec2, 8>;

// What is left where Dot(p, axis) is at most `limit` (Sutherland and Hodgman, 1974).
Polygon CutOff(const Polygon& polygon, Vec2 axis, float limit) {
  Polygon kept;
  for (size_t i = 0; i < polygon.size(); ++i) {
    const Vec2 from = polygon[i];
    const Vec2 to = polygon[(i + 1) % polygon.size()];
    const float a = Dot(from, axis) - limit;
    const float b = Dot(to, axis) - limit;
    if (a <= 0) kept.push_back(from);
    if ((a <= 0) != (b <= 0)) kept.push_back(Lerp(from, to, a / (a - b)));
  }
  return kept;
}

}  // namespace

Overlap OverlapOf(const Corners<Vec2>& triangle, const ChartRect& rect) {
  if (!ChartRect::Around(triangle).Touches(rect)) return {};
  Polygon polygon = {triangle[0] - rect.low, triangle[1] - rect.low, triangle[2] - rect.low};
  polygon = CutOff(CutOff(polygon, {-1, 0}, 0), {0, -1}, 0);
  polygon = CutOff(CutOff(polygon, {1, 0}, rect.Size().x), {0, 1}, rect.Size().y);
  float area = 0;
  Vec2 moment;
  for (size_t i = 2; i < polygon.size(); ++i) {
    const float part = std::abs(SignedArea({polygon[0], polygon[i - 1], polygon[i]}));
    area += part;
    moment = moment + (polygon[0] + polygon[i - 1] + polygon[i]) * (part / 3);
  }
  return area > 1e-30F ? Overlap{area, rect.low + moment * (1 / area)} : Overlap{};
}

}  // namespace bakefarm
