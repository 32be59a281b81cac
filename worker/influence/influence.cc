#include "worker/influence/influence.h"

#include "worker/trace/path_tracer.h"

namespace bakefarm {
namespace {

constexpr uint32_t kLongestPhoton = 64;
constexpr int kMostBoxesPassed = 32;
constexpr int kMarkStrideTexels = 4;
// Random dimensions are taken from the vertices that no path reaches.
constexpr uint32_t kSourceVertex = 1U << 20U;

// Light times the area that it falls on, on its way.
struct Photon {
  Vec3 origin, direction;
  float light_m2 = 0;
  bool of_sun = false;   // However little there is of it, its shadow is sharp.
  bool of_mask = false;  // It changes a shadow mask where it first lands.
};

// Uniform over the surface, facing out.
ShadingPoint PointOn(const Box& box, float u_face, Vec2 u) {
  const Vec3 size = box.Size();
  float left = u_face * box.SurfaceArea();
  int face = 0;
  for (; face < 5 && (left -= size[(face + 1) % 3] * size[(face + 2) % 3]) >= 0;) ++face;
  const int axis = face % 3;
  Vec3 along;
  along[axis] = face < 3 ? 0 : 1;
  along[(axis + 1) % 3] = u.x;
  along[(axis + 2) % 3] = u.y;
  Vec3 normal;
  normal[axis] = face < 3 ? -1 : 1;
  return {.position = box.low + size * along, .normal = normal, .geometric = normal};
}

// Where a ray from inside a box leaves it.
Vec3 ExitOf(const Box& box, Vec3 origin, Vec3 direction) {
  float distance = kInfinity;
  for (int axis = 0; axis < 3; ++axis) {
    if (direction[axis] == 0) continue;
    distance = std::min(distance,
                        ((direction[axis] > 0 ? box.high : box.low)[axis] - origin[axis]) / direction[axis]);
  }
  return origin + direction * std::max(distance, 0.0F);
}

template <RayTracer Rays>
class InfluenceTracer {
 public:
  InfluenceTracer(Rays& rays, const Lights& lights, const Mapping& mapping, const InfluencePass& pass)
      : rays_(rays),
        world_(rays.GetFrame().GetWorld()),
        lights_(lights),
        mapping_(mapping),
        pass_(pass),
        no_cache_(mapping.pages.size()),
        tracer_(rays, lights, mapping, no_cache_) {
    for (const EditedBox& edited : pass.edits.boxes) AddBox(edited.bounds);
    for (const DBox& bounds : pass.edits.elsewhere) AddBox(bounds);
    for (const std::vector<Lamp>* lamps : {&lights.key_lamps, &lights.wide_suns, &lights.tree_lamps}) {
      std::ranges::copy_if(*lamps, std::back_inserter(masked_),
                           [](const Lamp& lamp) { return lamp.mask_channel != kNone; });
    }
  }

  Influence Run() && {
    const size_t boxes = pass_.edits.boxes.size();
    const auto sources = static_cast<uint32_t>(boxes + pass_.edits.lamps.size());
    const uint32_t each = pass_.photons / sources + 1;
    const float share = 1 / static_cast<float>(each * pass_.batches);
    for (uint32_t source = 0; source < sources; ++source) {
      for (uint32_t i = 0; i < each; ++i) {
        const SobolPoint random(source, pass_.batch * each + i);
        if (source < boxes) {
          ShootThrough(boxes_[source], static_cast<float>(pass_.edits.boxes[source].glow), share, random);
        } else {
          ShootFrom(pass_.edits.lamps[source - boxes], share, random);
        }
      }
    }
    for (size_t box = pass_.batch; box < boxes; box += pass_.batches) {
      MarkInside(boxes_[box].Grown(static_cast<float>(pass_.edits.reach_m)));
    }
    return std::move(influence_);
  }

 private:
  // Clear of the faces on its sides, and never flat.
  void AddBox(const DBox& bounds) {
    const Box box{rays_.GetFrame().FromWorld(bounds.low), rays_.GetFrame().FromWorld(bounds.high)};
    boxes_.push_back(
        box.Grown(1e-3F * MaxComponent(box.Size()) + 2 * RoundingError({box.low, box.high, box.low})));
  }

  static ShadingPoint PointOnBox(const Box& box, const SobolPoint& random, uint32_t vertex) {
    return PointOn(box, random.Independent(Dimension(vertex, Draw::kLightChoice)),
                   random.Pair(Dimension(vertex, Draw::kJitter)));
  }

  void ShootThrough(const Box& box, float glow, float share, const SobolPoint& random) {
    const ShadingPoint entry = PointOnBox(box, random, kSourceVertex);
    const float area = box.SurfaceArea() * share;
    float entering = 0;
    const auto pass_through = [&](Vec3 from, Rgb light, bool of_sun) {
      entering += Brightness(light);
      if (!IsBlack(light)) {
        Launch({ExitOf(box, entry.position, -from), -from, Brightness(light) * area, of_sun}, random);
      }
    };
    // Vertex 0 counts each light's direct share, and vertex 1 the share that bounces.
    const uint32_t vertex = random.Independent(Dimension(kSourceVertex, Draw::kVeil)) < 0.5F ? 0 : 1;
    const auto take = [&](const Arrival& arrival) {
      pass_through(arrival.direction, ShadowedLight(rays_, entry, arrival),
                   arrival.distant && arrival.pdf_per_sr == 0);
    };
    take(SampleKeyLamp(rays_.GetFrame(), lights_, entry, random, vertex));
    SampleLights(rays_.GetFrame(), lights_, entry, random, vertex, take);
    const Bounce bounce = SampleBounce(entry, random.Pair(Dimension(0, Draw::kBounce)));
    const PathLight found = tracer_.Follow(bounce, rays_.Intersect(bounce.AsRay()), random);
    pass_through(bounce.direction, found.direct + found.indirect, false);
    if (!masked_.empty()) {
      const float u = random.Independent(Dimension(kSourceVertex, Draw::kKeyLamp));
      const Arrival arrival = ArrivalFromLamp(
          rays_.GetFrame(), masked_[FloorToInt(u * static_cast<float>(masked_.size()))], entry.position);
      if (!IsBlack(ShadowedLight(rays_, entry, arrival))) {
        Launch({.origin = ExitOf(box, entry.position, -arrival.direction),
                .direction = -arrival.direction,
                .of_mask = true},
               random);
      }
    }

    const Bounce scattered = SampleBounce(PointOnBox(box, random, kSourceVertex + 1),
                                          random.Pair(Dimension(kSourceVertex + 1, Draw::kBounce)));
    Launch({scattered.origin, scattered.direction, (entering + glow) * area}, random);
  }

  void ShootFrom(const Lamp& lamp, float share, const SobolPoint& random) {
    const Vec2 u = random.Pair(Dimension(kSourceVertex, Draw::kBounce));
    const float least_cosine =
        lamp.kind == LampKind::kSpot ? lamp.cos_outer : (lamp.IsPanel() ? 0.0F : -1.0F);
    const float cosine = std::lerp(least_cosine, 1.0F, u.x);
    const float sine = std::sqrt(std::max(0.0F, 1 - Square(cosine)));
    const Vec3 direction =
        Basis::About(lamp.direction)
            .ToWorld({sine * std::cos(2 * kPi * u.y), sine * std::sin(2 * kPi * u.y), cosine});
    const Vec2 on_panel =
        (random.Pair(Dimension(kSourceVertex, Draw::kJitter)) * 2 - Vec2{1, 1}) * lamp.half_size_m;
    const Vec3 origin = rays_.GetFrame().FromWorld(lamp.position) + direction * lamp.radius +
                        lamp.Axes().ToWorld({on_panel.x, on_panel.y, 0});
    Launch({.origin = origin,
            .direction = direction,
            .light_m2 = Brightness(lamp.intensity) * lamp.shares.Most() * 2 * (1 - least_cosine) * share,
            .of_mask = lamp.mask_channel != kNone},
           random);
  }

  // What stops it inside an edited box may not have been there before, so it also goes on from that box.
  void Launch(Photon photon, const SobolPoint& random) {
    for (int passed = 0; passed < kMostBoxesPassed && (photon.light_m2 > 0 || photon.of_mask); ++passed) {
      const Ray ray = Ray::From(kNone, photon.origin, photon.direction);
      const Hit hit = rays_.Intersect(ray);
      if (hit && (photon.of_mask || (photon.of_sun && IsFar(hit)))) Deposit(ray, hit, kInfinity);
      if (photon.light_m2 > 0) Follow(ray, hit, photon.light_m2, random);
      if (!hit) return;
      const Vec3 stop = ray.origin + ray.direction * hit.distance;
      const auto box =
          std::ranges::find_if(boxes_, [&](const Box& edited) { return edited.Overlaps({stop, stop}); });
      if (box == boxes_.end()) return;
      photon.origin = ExitOf(*box, stop, photon.direction);
    }
  }

  // Its strength stays the same, and it survives by the albedo's largest channel.
  void Follow(Ray ray, Hit hit, float light_m2, const SobolPoint& random) {
    const uint32_t first = kSourceVertex + kLongestPhoton * (1 + photons_++ % kLongestPhoton);
    for (uint32_t vertex = first; vertex < first + kLongestPhoton; ++vertex) {
      if (any_shadowless_) DepositOnShadowless(ray, hit.distance, light_m2);
      if (!hit) return;
      if (IsDeadSide(world_, hit)) {
        if (const Hit twin = FrontTwin(rays_, ray, hit)) hit = twin;
      }
      if (!hit.back || mapping_.triangles[hit.site.triangle].page == kNone) Deposit(ray, hit, light_m2);
      const Scattering scattering = Scatter(world_, world_.MaterialOf(hit.site.triangle), hit.site);
      float u = random.Independent(Dimension(vertex, Draw::kRoulette)) - MaxComponent(scattering.passed);
      if (u < 0) {
        hit = BeyondVeil(rays_, ray, hit);
        continue;
      }
      const bool through = (u -= MaxComponent(scattering.diffused)) < 0;
      if (!through && (IsDeadSide(world_, hit) || u >= MaxComponent(scattering.reflected))) return;
      ray = SampleBounce(ShadingPointAt(rays_.GetFrame(), hit.site, hit.back != through),
                         random.Pair(Dimension(vertex, Draw::kBounce)))
                .AsRay();
      hit = rays_.Intersect(ray);
    }
  }

  // What casts no shadow stops no photon, but is lit all the same.
  void DepositOnShadowless(Ray ray, float end, float light_m2) {
    ray.viewer = kCamera;
    ray.end = end;
    while (const Hit hit = rays_.Intersect(ray)) {
      if (!hit.back && world_.TraitsOf(hit.site.triangle).casts_shadows == 0) Deposit(ray, hit, light_m2);
      ray = ray.After(hit.distance);
    }
  }

  bool IsFar(const Hit& hit) const {
    return pass_.has_far_field && hit.site.triangle >= world_.instances.back().begin;
  }

  uint32_t InstanceOf(uint32_t triangle) const {
    return std::ranges::upper_bound(world_.instances, triangle, {}, &WorldInstance::end) -
           world_.instances.begin();
  }

  void Deposit(const Ray& ray, const Hit& hit, float light_m2) {
    const uint32_t triangle = hit.site.triangle;
    if (const uint32_t page = mapping_.triangles[triangle].page; page != kNone) {
      influence_.texels.push_back({InstanceOf(triangle), page, TexelAt(mapping_.PageUv(hit.site)),
                                   light_m2 / Square(mapping_.TexelSizeM(world_, triangle))});
    } else if (IsFar(hit)) {
      influence_.far.push_back(
          {rays_.GetFrame().Origin() + (ray.origin + ray.direction * hit.distance).As<double>(), light_m2});
    }
  }

  // No photon need land on a texel that an edit has covered or uncovered.
  void MarkInside(const Box& box) {
    for (uint32_t triangle = 0; triangle < world_.TriangleCount(); ++triangle) {
      const MappedTriangle& mapped = mapping_.triangles[triangle];
      if (mapped.page == kNone) continue;
      const Corners<Vec3> corners = rays_.GetFrame().Positions(triangle);
      const float texel_size_m = mapping_.TexelSizeM(world_, triangle);
      if (!BoundsOf(corners).Overlaps(box.Grown(texel_size_m))) continue;
      const Box reach = box.Grown(kMarkStrideTexels * texel_size_m);
      const Int2 low = TexelAt(Min(mapped.uv[0], Min(mapped.uv[1], mapped.uv[2])));
      const Int2 size = TexelAt(Max(mapped.uv[0], Max(mapped.uv[1], mapped.uv[2]))) - low;
      Rect{{}, {size.x / kMarkStrideTexels + 1, size.y / kMarkStrideTexels + 1}}.ForEach([&](Int2 step) {
        const Vec2 weights = NearestOnTriangle(mapped.uv, CenterOf(low + step * kMarkStrideTexels)).weights;
        if (const Vec3 p = Interpolate(corners, weights); reach.Overlaps({p, p})) {
          influence_.texels.push_back(
              {InstanceOf(triangle), mapped.page, TexelAt(Interpolate(mapped.uv, weights)), kInfinity});
        }
      });
    }
  }

  Rays& rays_;
  const World& world_;
  const Lights& lights_;
  const Mapping& mapping_;
  const InfluencePass& pass_;
  std::vector<const CacheBlock*> no_cache_;
  PathTracer<Rays> tracer_;
  bool any_shadowless_ = std::ranges::count(world_.traits, 0, &Traits::casts_shadows) > 0;
  std::vector<Box> boxes_;  // Its own, and then those elsewhere.
  std::vector<Lamp> masked_;
  uint32_t photons_ = 0;
  Influence influence_;
};

}  // namespace

Influence TraceInfluence(const TracedScene& scene, const Mapping& mapping, const InfluencePass& pass,
                         uint64_t& rays_traced) {
  const DVec3 middle =
      pass.edits.boxes.empty() ? pass.edits.lamps.at(0).position : pass.edits.boxes[0].bounds.Center();
  return scene.WithRays(TileNearest(scene.GetWorld(), middle), rays_traced, [&](auto& rays) {
    return InfluenceTracer(rays, scene.GetLights(), mapping, pass).Run();
  });
}

}  // namespace bakefarm
