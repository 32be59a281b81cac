#include "worker/unwrap/flatten.h"

#include <algorithm>

#include "common/atlas/layout.h"

namespace bakefarm {
namespace {

constexpr size_t kMostTrialDirections = 64;

// Andrew's monotone chain.
std::vector<Vec2> ConvexHull(std::vector<Vec2> points) {
  std::ranges::sort(points);
  std::vector<Vec2> hull;
  for (int half = 0; half < 2; ++half) {
    const size_t start = hull.size();
    for (const Vec2 p : points) {
      while (hull.size() >= start + 2 && Cross(hull.back() - hull[hull.size() - 2], p - hull.back()) <= 0) {
        hull.pop_back();
      }
      hull.push_back(p);
    }
    hull.pop_back();
    std::ranges::reverse(points);
  }
  return hull;
}

struct TurnedRect {
  Vec2 along{1, 0};
  Vec2 low{kInfinity, kInfinity};
  Vec2 high{-kInfinity, -kInfinity};

  TurnedRect(std::span<const Vec2> points, Vec2 direction) : along(direction) {
    for (const Vec2 p : points) {
      low = Min(low, Turn(p));
      high = Max(high, Turn(p));
    }
  }
  Vec2 Turn(Vec2 p) const { return {Dot(along, p), Cross(along, p)}; }
  Vec2 Size() const { return high - low; }
  float TexelCost() const { return (Size().x + 1) * (Size().y + 1); }
};

// The smallest rectangle has a side on the hull.
TurnedRect SmallestRect(const std::vector<Vec2>& points) {
  const std::vector<Vec2> hull = ConvexHull(points);
  TurnedRect best(hull, {1, 0});
  for (size_t i = 0; i < hull.size(); i += 1 + hull.size() / kMostTrialDirections) {
    const Vec2 side = hull[(i + 1) % hull.size()] - hull[i];
    if (side == Vec2{}) continue;
    const TurnedRect trial(hull, Normalize(side));
    if (trial.TexelCost() < best.TexelCost()) best = trial;
  }
  return {points, best.Size().x >= best.Size().y ? best.along : Vec2{-best.along.y, best.along.x}};
}

// The texels for a side this long. It may shrink by a few percent to save one.
int TexelsFor(float length, int max_side) {
  const float slack = std::min(0.3F, 0.06F * length);
  return std::clamp(CeilToInt(length - slack + 2 * kChartInset) + 1, 2, max_side);
}

}  // namespace

FlatChart Flatten(const std::vector<Face>& faces, std::span<const uint32_t> members, Vec3 axis, float stretch,
                  int max_side) {
  const Basis basis = Basis::About(axis);
  const Vec3 origin = faces[members[0]].positions[0];
  std::vector<Vec2> points;
  points.reserve(members.size() * 3);
  double area = 0;
  double projected_area = 0;
  for (const uint32_t member : members) {
    const Face& face = faces[member];
    for (const Vec3 p : face.positions) {
      points.push_back({Dot(p - origin, basis.x), Dot(p - origin, basis.y)});
    }
    area += face.area;
    projected_area += face.area * Dot(face.normal, axis);
  }

  const TurnedRect rect = SmallestRect(points);
  const Vec2 lengths = rect.Size() * static_cast<float>(std::sqrt(area / projected_area)) *
                       Vec2{1 / std::sqrt(stretch), std::sqrt(stretch)};
  FlatChart chart{.size = {TexelsFor(lengths.x, max_side), TexelsFor(lengths.y, max_side)}};
  constexpr Vec2 kMargin{0.5F + kChartInset, 0.5F + kChartInset};
  const Vec2 scale = (chart.size.As<float>() - kMargin * 2) / Max(rect.Size(), {1e-20F, 1e-20F});
  chart.uvs.resize(members.size());
  for (size_t i = 0; i < points.size(); ++i) {
    chart.uvs[i / 3][i % 3] = (rect.Turn(points[i]) - rect.low) * scale + kMargin;
  }
  return chart;
}

}  // namespace bakefarm
