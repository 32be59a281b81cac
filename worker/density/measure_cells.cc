#include "worker/density/measure_cells.h"

#include <algorithm>

#include "worker/density/strip_tracer.h"

namespace bakefarm {
namespace {

constexpr size_t kCellsSharingAmbient = 16;
constexpr int kFewestStripPoints = 4;
constexpr int kMostStripPoints = 32;
constexpr float kStripEndInset = 0.05F;  // In spacings. It keeps the ends off the walls round a chart.

// Where a line crosses a triangle, as distances along the line.
struct Crossing {
  uint32_t triangle = 0;
  float from = kInfinity, to = -kInfinity;
};

Crossing CrossingOf(const Charts& charts, uint32_t triangle, Vec2 through, Vec2 along) {
  const Corners<Vec2>& uv = charts.triangles[triangle].uv;
  Crossing crossing{triangle};
  for (int edge = 0; edge < 3; ++edge) {
    const Vec2 from = uv[edge] - through;
    const Vec2 to = uv[NextCorner(edge)] - through;
    const float a = Cross(along, from);
    const float b = Cross(along, to);
    if ((a <= 0) == (b <= 0)) continue;
    const float at = Dot(Lerp(from, to, a / (a - b)), along);
    crossing.from = std::min(crossing.from, at);
    crossing.to = std::max(crossing.to, at);
  }
  return crossing;
}

// The part of a chart that lies in a cell.
struct CellSurface {
  std::vector<uint32_t> triangles;
  float area = 0;
  Vec2 spot;  // A random point on it.
  uint32_t triangle_of_spot = kNone;
};

CellSurface SurfaceIn(const Charts& charts, std::span<const uint32_t> candidates, const ChartRect& rect,
                      uint32_t seed) {
  CellSurface surface;
  for (const uint32_t triangle : candidates) {
    const Corners<Vec2>& uv = charts.triangles[triangle].uv;
    const Overlap overlap = OverlapOf(uv, rect);
    if (overlap.area == 0) continue;
    surface.triangles.push_back(triangle);
    surface.area += overlap.area;
    if (ToUnit(Hash(seed, triangle)) * surface.area > overlap.area) continue;
    // Strips that all ran through the middles of their cells would all miss what lies along the borders.
    const Vec2 anywhere = rect.low + rect.Size() * SobolPoint(seed, 0).Pair(0);
    const Vec2 nearest = Interpolate(uv, NearestOnTriangle(uv, anywhere).weights);
    surface.spot = Lerp(overlap.middle, nearest, rect.Touches({nearest, nearest}) ? 0.8F : 0.0F);
    surface.triangle_of_spot = triangle;
  }
  return surface;
}

template <RayTracer Rays>
class CellMeter {
 public:
  CellMeter(Rays& rays, const Lights& lights, const Mapping& mapping, const WorldInstance& instance,
            const Charts& charts)
      : world_(rays.GetFrame().GetWorld()),
        instance_(instance),
        charts_(charts),
        tracer_(rays, lights, mapping) {}

  // Adds what it finds to `sums`. Light that takes whole paths is pooled over the cells.
  void Measure(std::span<const DensityCell> cells, std::span<const CellSurface> surfaces, uint32_t seed,
               std::span<CellLight> sums) {
    AmbientTally ambient;
    std::vector<Strip> strips;
    for (size_t c = 0; c < cells.size(); ++c) {
      for (const Vec2 along : {Vec2{1, 0}, Vec2{0, 1}}) {
        strips.push_back(Trace(cells[c], surfaces[c], along, Hash(seed, strips.size()), ambient));
      }
    }
    for (size_t c = 0; c < cells.size(); ++c) {
      float points = 0;
      float open = 0;
      float direct = 0;
      CellLight light{.area = surfaces[c].area, .paths = ambient.paths};
      for (size_t axis = 0; axis < 2; ++axis) {
        const Strip& strip = strips[2 * c + axis];
        light.errors.along[axis] = ErrorsAlong(strip, ambient.Mean());
        for (const StripPoint& point : strip.points) {
          points += point.place != StripPoint::Place::kOffChart ? 1 : 0;
          open += point.place == StripPoint::Place::kOpen ? 1 : 0;
          direct += point.direct;
        }
      }
      light.open_area = light.area * open / std::max(points, 1.0F);
      light.brightness = ambient.Mean() + direct / std::max(open, 1.0F);
      sums[c] += light;
    }
  }

 private:
  Site SiteAt(uint32_t triangle, Vec2 at) const {
    constexpr float kOffEdges = 1e-3F;
    const Corners<Vec2> uv = instance_.InWorldOrder(charts_.triangles[triangle].uv);
    return {instance_.begin + triangle,
            Lerp(NearestOnTriangle(uv, at).weights, Vec2{1.0F / 3, 1.0F / 3},
                 kOffEdges / (1 + Length(uv[1] - uv[0]) + Length(uv[2] - uv[0])))};
  }

  Strip Trace(const DensityCell& cell, const CellSurface& surface, Vec2 along, uint32_t seed,
              AmbientTally& ambient) {
    std::vector<Crossing> crossings;
    float from = kInfinity;
    float to = -kInfinity;
    for (const uint32_t triangle : surface.triangles) {
      const Crossing crossing = CrossingOf(charts_, triangle, surface.spot, along);
      if (crossing.from >= crossing.to) continue;
      crossings.push_back(crossing);
      from = std::min(from, crossing.from);
      to = std::max(to, crossing.to);
    }
    // It runs a step past the cell, as a shadow's edge may lie right on the border.
    from = std::max(from, Dot(cell.rect.low - surface.spot, along) - cell.step);
    to = std::min(to, Dot(cell.rect.high - surface.spot, along) + cell.step);
    if (to - from < 1e-3F * cell.step) return {};

    const int count =
        std::clamp(CeilToInt((to - from) / cell.step) + 1, kFewestStripPoints, kMostStripPoints);
    Strip strip{std::vector<StripPoint>(count),
                (to - from) / (static_cast<float>(count - 1) + 2 * kStripEndInset),
                Dot(cell.chart_size, along)};
    std::vector<Site> sites;
    std::vector<int> places;
    for (int i = 0; i < count; ++i) {
      const float at = from + (static_cast<float>(i) + kStripEndInset) * strip.spacing;
      const auto found =
          std::ranges::find_if(crossings, [&](const Crossing& c) { return c.from <= at && at <= c.to; });
      if (found == crossings.end()) continue;
      sites.push_back(SiteAt(found->triangle, surface.spot + along * at));
      places.push_back(i);
    }
    const float unit_m = std::sqrt(Area(world_.positions[instance_.begin + surface.triangle_of_spot]) /
                                   std::abs(SignedArea(charts_.triangles[surface.triangle_of_spot].uv)));
    if (sites.empty() || !std::isnormal(unit_m)) return {};
    const std::vector<StripPoint> traced = tracer_.Trace(sites, unit_m, seed, ambient);
    for (size_t i = 0; i < traced.size(); ++i) strip.points[places[i]] = traced[i];
    return strip;
  }

  const World& world_;
  const WorldInstance& instance_;
  const Charts& charts_;
  StripTracer<Rays> tracer_;
};

uint32_t SeedOf(const DensityCell& cell) {
  return Hash(Hash(cell.chart, std::bit_cast<uint32_t>(cell.rect.low.x)),
              std::bit_cast<uint32_t>(cell.rect.low.y + cell.step));
}

// `cells` are of one chart.
std::vector<CellSurface> SurfacesIn(const Charts& charts, std::span<const uint32_t> members,
                                    std::span<const DensityCell> cells, uint32_t seed) {
  ChartRect bounds;
  for (const DensityCell& cell : cells) bounds.Add(cell.rect);
  std::vector<uint32_t> near;
  std::ranges::copy_if(members, std::back_inserter(near),
                       [&](uint32_t t) { return ChartRect::Around(charts.triangles[t].uv).Touches(bounds); });
  std::vector<CellSurface> surfaces;
  for (const DensityCell& cell : cells) {
    surfaces.push_back(SurfaceIn(charts, near, cell.rect, Hash(SeedOf(cell), seed)));
  }
  return surfaces;
}

}  // namespace

std::vector<CellLight> MeasureCells(const TracedScene& scene, const Mapping& mapping,
                                    std::span<const uint32_t> instances, const Charts& charts,
                                    std::span<const DensityCell> cells, uint64_t& rays_traced) {
  const Groups<uint32_t> members = TrianglesByChart(charts);
  std::vector<CellLight> sums(cells.size());
  for (size_t begin = 0, end = 0; begin < cells.size(); begin = end) {
    const uint32_t chart = cells[begin].chart;
    while (end < std::min(cells.size(), begin + kCellsSharingAmbient) && cells[end].chart == chart) ++end;
    const std::span<const DensityCell> pool = cells.subspan(begin, end - begin);
    for (uint32_t i = 0; i < instances.size(); ++i) {
      const std::vector<CellSurface> surfaces = SurfacesIn(charts, members[chart], pool, i);
      const WorldInstance& instance = scene.GetWorld().instances[instances[i]];
      scene.WithRays(instance.tile, rays_traced, [&](auto& rays) {
        CellMeter(rays, scene.GetLights(), mapping, instance, charts)
            .Measure(pool, surfaces, Hash(SeedOf(pool[0]), i), std::span(sums).subspan(begin, pool.size()));
        return true;
      });
    }
  }
  return sums;
}

}  // namespace bakefarm
