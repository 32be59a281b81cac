#include "worker/geometry/edge_match.h"

#include <optional>

#include "worker/geometry/box_tree.h"

namespace bakefarm {
namespace {

float FractionAlong(const Segment& segment, Vec3 p) {
  const Vec3 along = segment.to - segment.from;
  return std::clamp(Dot(p - segment.from, along) / Dot(along, along), 0.0F, 1.0F);
}

std::optional<std::array<Vec2, 2>> SharedStretch(const Segment& a, const Segment& b) {
  const Vec3 along_a = a.to - a.from;
  const Vec3 along_b = b.to - b.from;
  const float facing = Dot(along_a, along_b);
  if (facing >= 0 || Square(facing) < 0.98F * Dot(along_a, along_a) * Dot(along_b, along_b)) {
    return std::nullopt;
  }

  const Vec2 on_a{FractionAlong(a, b.to), FractionAlong(a, b.from)};
  const float tolerance = std::max(a.tolerance, b.tolerance);
  const float length_a = Length(along_a);
  // Edges that only touch at their ends share nothing.
  if ((on_a.y - on_a.x) * length_a <= std::min(tolerance, std::min(length_a, Length(along_b)) / 2)) {
    return std::nullopt;
  }
  const Vec3 start = a.from + along_a * on_a.x;
  const Vec3 end = a.from + along_a * on_a.y;
  const Vec2 on_b{FractionAlong(b, start), FractionAlong(b, end)};
  const float gap =
      std::max(Length(b.from + along_b * on_b.x - start), Length(b.from + along_b * on_b.y - end));
  if (gap > tolerance) return std::nullopt;
  return std::array{on_a, on_b};
}

}  // namespace

std::vector<EdgeMatch> MatchEdges(std::span<const Segment> segments) {
  std::vector<Box> boxes;
  boxes.reserve(segments.size());
  for (const Segment& s : segments) {
    boxes.push_back(Box{Min(s.from, s.to), Max(s.from, s.to)}.Grown(s.tolerance));
  }
  std::vector<EdgeMatch> matches;
  BoxTree(boxes).ForEachOverlap([&](uint32_t a, uint32_t b) {
    if (const auto stretch = SharedStretch(segments[a], segments[b])) matches.push_back({{a, b}, *stretch});
  });
  return matches;
}

}  // namespace bakefarm
