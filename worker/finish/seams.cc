#include "worker/finish/seams.h"

#include "worker/geometry/edge_match.h"
#include "worker/trace/wall_probe.h"

namespace bakefarm {
namespace {

constexpr float kCrackWidthTexels = 0.05F;
constexpr float kCosContinuous = 0.985F;  // 10 degrees.
constexpr float kPointsPerTexel = 2;
constexpr float kShortestSeamTexels = 0.1F;
constexpr float kProbeInsetTexels = 0.25F;

// The cost of a jump across one texel of seam, where the same relative change to a texel costs 1.
constexpr float kSeamWeight = 60;
constexpr int kSweeps = 12;
// Two texels whose centres meet on a seam, as at the border of a tile, can be made equal without blurring
// anything along it. So such a point counts as this long.
constexpr float kTwinLengthTexels = 100;
constexpr float kTwinGapTexels = kChartInset + 0.02F;

struct BorderEdge {
  uint32_t triangle;
  int edge;
};

template <RayTracer Rays>
class SeamFinder {
 public:
  SeamFinder(Rays& rays, const Mapping& mapping)
      : rays_(rays), world_(rays.GetFrame().GetWorld()), mapping_(mapping) {}

  std::vector<SeamPoint> Run(uint32_t tile) && {
    const Box reach = world_.tiles[tile].bounds.Grown(mapping_.texel_size_m);
    for (const WorldTile& other : std::span(world_.tiles).subspan(tile)) {
      if (rays_.GetFrame().BoundsOf(other).Overlaps(reach)) CollectBorders(other, reach);
    }
    for (const EdgeMatch& match : MatchEdges(segments_)) {
      const auto owned = [&](uint32_t segment) {
        return world_.looks[edges_[segment].triangle].tile == tile;
      };
      if (std::ranges::any_of(match.segments, owned)) AddPoints(match);
    }
    return std::move(points_);
  }

 private:
  void CollectBorders(const WorldTile& tile, const Box& reach) {
    for (uint32_t triangle = tile.begin; triangle < tile.end; ++triangle) {
      if (mapping_.border_edges[triangle] == 0) continue;
      const Corners<Vec3> p = rays_.GetFrame().Positions(triangle);
      if (!BoundsOf(p).Overlaps(reach)) continue;
      for (int edge = 0; edge < 3; ++edge) {
        const Segment segment{p[edge], p[NextCorner(edge)],
                              kCrackWidthTexels * mapping_.texel_size_m + RoundingError(p)};
        if (!mapping_.IsBorder(triangle, edge) ||
            Length(segment.to - segment.from) < kShortestSeamTexels * mapping_.TexelSizeM(world_, triangle)) {
          continue;
        }
        edges_.push_back({triangle, edge});
        segments_.push_back(segment);
      }
    }
  }

  Site SiteOn(const EdgeMatch& match, int side, float t) const {
    const BorderEdge& edge = edges_[match.segments[side]];
    return {edge.triangle,
            WeightsOnEdge(edge.edge, Lerp(match.fractions[side].x, match.fractions[side].y, t))};
  }

  bool IsContinuous(const Site& a, const Site& b) const {
    const auto normal = [&](const Site& s) {
      return Normalize(Interpolate(world_.normals[s.triangle], s.weights));
    };
    const Traits& first = world_.TraitsOf(a.triangle);
    const Traits& second = world_.TraitsOf(b.triangle);
    return Dot(normal(a), normal(b)) > kCosContinuous && (first.ExistsFor(second) || second.ExistsFor(first));
  }

  // A little way into the face, toward its middle.
  Anchor AnchorBeside(Site site) const {
    constexpr Vec2 kMiddle{1.0F / 3, 1.0F / 3};
    const Corners<Vec3>& p = world_.positions[site.triangle];
    const float distance = Length(Interpolate(p, kMiddle) - Interpolate(p, site.weights));
    site.weights =
        Lerp(site.weights, kMiddle,
             std::min(1.0F, kProbeInsetTexels * mapping_.TexelSizeM(world_, site.triangle) / distance));
    return AnchorAt(rays_.GetFrame(), mapping_, site);
  }

  void AddPoints(const EdgeMatch& match) {
    if (!IsContinuous(SiteOn(match, 0, 0.5F), SiteOn(match, 1, 0.5F))) return;
    const auto length_on = [&](int side) {
      return Length(mapping_.PageUv(SiteOn(match, side, 1)) - mapping_.PageUv(SiteOn(match, side, 0)));
    };
    const auto scale_on = [&](int side) { return world_.MeshScaleOf(edges_[match.segments[side]].triangle); };
    // Where densities meet, each of the finer texels needs points of its own.
    const float length = scale_on(0) == scale_on(1) ? std::min(length_on(0), length_on(1))
                                                    : std::max(length_on(0), length_on(1));
    // An odd number puts one in the middle.
    const int count = 2 * FloorToInt(length * kPointsPerTexel / 2) + 1;
    for (int i = 0; i < count; ++i) {
      AddPoint(match, (static_cast<float>(i) + 0.5F) / static_cast<float>(count),
               length / static_cast<float>(count));
    }
    if (scale_on(0) == scale_on(1)) AddTwins(match);
  }

  void AddTwins(const EdgeMatch& match) {
    const auto is_centre = [&](int side, float t) {
      const Vec2 at = mapping_.PageUv(SiteOn(match, side, t));
      const Vec2 gap = at - CenterOf(TexelAt(at));
      return std::max(std::abs(gap.x), std::abs(gap.y)) < kTwinGapTexels;
    };
    const Vec2 start = mapping_.PageUv(SiteOn(match, 0, 0));
    const Vec2 end = mapping_.PageUv(SiteOn(match, 0, 1));
    const bool across = std::abs(end.x - start.x) > std::abs(end.y - start.y);
    const auto [from, to] = across ? std::pair(start.x, end.x) : std::pair(start.y, end.y);
    if (from == to) return;
    for (int texel = FloorToInt(std::min(from, to)); texel <= FloorToInt(std::max(from, to)); ++texel) {
      const float t = std::clamp((static_cast<float>(texel) + 0.5F - from) / (to - from), 0.0F, 1.0F);
      if (is_centre(0, t) && is_centre(1, t)) AddPoint(match, t, kTwinLengthTexels);
    }
  }

  void AddPoint(const EdgeMatch& match, float t, float length_texels) {
    const Site a = SiteOn(match, 0, t);
    const Site b = SiteOn(match, 1, t);
    const auto on_page = [&](const Site& s) {
      return PagePoint{mapping_.triangles[s.triangle].page, mapping_.PageUv(s)};
    };
    const SeamPoint point{{on_page(a), on_page(b)}, length_texels};
    const bool joined =
        point.sides[0].page == point.sides[1].page && Length(point.sides[0].at - point.sides[1].at) < 0.25F;
    if (!joined && !WallBetween(rays_, mapping_, AnchorBeside(a), AnchorBeside(b))) points_.push_back(point);
  }

  Rays& rays_;
  const World& world_;
  const Mapping& mapping_;
  std::vector<BorderEdge> edges_;
  std::vector<Segment> segments_;
  std::vector<SeamPoint> points_;
};

}  // namespace

std::vector<SeamPoint> FindSeams(const TracedScene& scene, const Mapping& mapping, uint32_t tile,
                                 uint64_t& rays_traced) {
  return scene.WithRays(tile, rays_traced, [&](auto& rays) { return SeamFinder(rays, mapping).Run(tile); });
}

// Gauss-Seidel on the dual problem: each equation in turn takes the least change that satisfies it,
// less the slack that its finite weight allows. This needs far fewer sweeps than the primal.
std::vector<Rgb> Stitch(SeamSystem system) {
  std::vector<Rgb>& texels = system.texels;
  std::vector<double> freedom;
  freedom.reserve(texels.size());
  for (size_t i = 0; i < texels.size(); ++i) {
    freedom.push_back(system.free.at(i) * Square<double>(Brightness(texels[i])));
  }

  struct Row {
    std::array<float, 8> response{};  // How each texel answers a unit of error.
    float slack_share = 0;
  };
  std::vector<Row> rows(system.equations.size());
  for (size_t e = 0; e < rows.size(); ++e) {
    const SeamEquation& equation = system.equations[e];
    double level = 0;
    double stiffness = 0;
    for (int i = 0; i < 8; ++i) {
      level += std::abs(equation.coefficients[i]) * Brightness(texels[equation.texels[i]]) / 2;
      stiffness += Square(equation.coefficients[i]) * freedom[equation.texels[i]];
    }
    const double give = Square(level) / (kSeamWeight * equation.weight);
    for (int i = 0; i < 8; ++i) {
      rows[e].response[i] =
          static_cast<float>(equation.coefficients[i] * freedom[equation.texels[i]] / (stiffness + give));
    }
    rows[e].slack_share = static_cast<float>(give / (stiffness + give));
  }

  const size_t count = texels.size();
  texels.insert(texels.end(), system.followers.begin(), system.followers.end());
  for (size_t first = 0; first < texels.size(); first += count) {
    const std::span<Rgb> layer = std::span(texels).subspan(first, count);
    std::vector<Rgb> slack(rows.size());
    for (int sweep = 0; sweep < kSweeps; ++sweep) {
      for (size_t e = 0; e < rows.size(); ++e) {
        const SeamEquation& equation = system.equations[e];
        Rgb error = -slack[e];
        for (int i = 0; i < 8; ++i) error += layer[equation.texels[i]] * equation.coefficients[i];
        for (int i = 0; i < 8; ++i) layer[equation.texels[i]] += error * -rows[e].response[i];
        slack[e] += error * rows[e].slack_share;
      }
    }
  }
  for (Rgb& texel : std::span(texels).first(count)) texel = Max(texel, {});
  return std::move(texels);
}

}  // namespace bakefarm
