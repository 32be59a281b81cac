#include "worker/trace/burial.h"

#include <algorithm>

#include "worker/trace/path_tracer.h"

namespace bakefarm {
namespace {

constexpr int kTexelsWorthSaving = 6;
constexpr uint32_t kLongestWalk = 32;
constexpr uint64_t kMostLostAtFirst = 8;

template <RayTracer Rays>
class BurialTest {
 public:
  BurialTest(Rays& rays, const Lights& lights)
      : rays_(rays), world_(rays.GetFrame().GetWorld()), lights_(lights) {}

  // Tests two points for each texel.
  bool IsBuried(uint32_t triangle, float texels) {
    const auto count = static_cast<uint32_t>(std::ceil(2 * texels)) + 2;
    for (uint32_t i = 0; i < count; ++i) {
      const SobolPoint random(triangle, i);
      const ShadingPoint point = ShadingPointAt(
          rays_.GetFrame(), {triangle, SampleTriangle(random.Pair(Dimension(0, Draw::kJitter)))});
      // A room that is inside out has only backs to show, but its lamps still light its floor.
      const bool enclosed = DiesInTheDark(Leaving(point, random, 0), random) && !IsLit(point, random, 0);
      if (!enclosed && !IsPressed(point, random)) return false;
    }
    return true;
  }

 private:
  // Follows a ray from face to face. Inside a solid it dies on a back, and meets no light on the way.
  // A few walks may get lost in a narrow gap, but in a dark room all of them do.
  bool DiesInTheDark(Ray ray, const SobolPoint& random) {
    for (uint32_t vertex = 1; vertex <= kLongestWalk; ++vertex) {
      const Hit hit = rays_.Intersect(ray, Accept::kSolid);
      if (hit && world_.MaterialOf(hit.site.triangle).translucency > 0) return false;
      if (IsBehindWall(rays_, ray, hit)) {
        ++ended_;
        return true;
      }
      if (!hit || world_.MaterialOf(hit.site.triangle).Emits()) return false;
      const ShadingPoint point = ShadingPointAt(rays_.GetFrame(), hit.site, hit.back);
      if (IsLit(point, random, vertex)) return false;
      ray = Leaving(point, random, vertex);
    }
    return ++lost_ <= 2 * ended_ + kMostLostAtFirst;
  }

  static Ray Leaving(const ShadingPoint& point, const SobolPoint& random, uint32_t vertex) {
    return SampleBounce(point, random.Pair(Dimension(vertex, Draw::kBounce))).AsRay();
  }

  bool IsLit(const ShadingPoint& point, const SobolPoint& random, uint32_t vertex) {
    return !IsBlack(DirectLight(rays_, lights_, point, random, vertex));
  }

  // Like the underside of a crate on the ground: a face meets it head on, and behind it is its solid.
  // Without the second test, each side of a two-sided wall would count as pressed against the other.
  bool IsPressed(const ShadingPoint& point, const SobolPoint& random) {
    const Vec3 behind = point.position - point.geometric * (3 * point.clearance);
    const Hit contact =
        rays_.Intersect({behind, point.geometric, 0, 4 * point.clearance, point.triangle}, Accept::kFronts);
    return contact && world_.IsSolid(contact.site.triangle) &&
           DiesInTheDark(Ray::From(point.triangle, behind, -point.geometric), random);
  }

  Rays& rays_;
  const World& world_;
  const Lights& lights_;
  uint64_t ended_ = 0;
  uint64_t lost_ = 0;
};

}  // namespace

std::vector<uint8_t> FindBuriedCharts(const TracedScene& scene, std::span<const uint32_t> instances,
                                      const Charts& charts, uint32_t begin, uint32_t end,
                                      uint64_t& rays_traced) {
  const Groups<uint32_t> members = TrianglesByChart(charts);
  std::vector<uint8_t> buried;
  for (uint32_t chart = begin; chart < end; ++chart) {
    const auto buried_in = [&](uint32_t index) {
      const WorldInstance& instance = scene.GetWorld().instances[index];
      return scene.WithRays(instance.tile, rays_traced, [&](auto& rays) {
        BurialTest test(rays, scene.GetLights());
        const auto is_buried = [&](uint32_t t) {
          return test.IsBuried(instance.begin + t, std::abs(SignedArea(charts.triangles[t].uv)));
        };
        return std::ranges::all_of(members[chart], is_buried);
      });
    };
    const Int2 size = charts.sizes[chart];
    buried.push_back(size.x * size.y >= kTexelsWorthSaving && std::ranges::all_of(instances, buried_in) ? 1
                                                                                                        : 0);
  }
  return buried;
}

}  // namespace bakefarm
