#pragma once

// The integrator. All light here is irradiance / pi, which is the mean radiance of cosine-weighted rays.

#include "common/sampling/sobol.h"
#include "worker/trace/path_parts.h"
#include "worker/trace/visibility.h"

namespace bakefarm {

// What each pair of random numbers is for. Every vertex of a path has a set of its own.
enum class Draw : uint8_t {
  kBounce,
  kLightChoice,
  kEmitter,
  kSky,
  kKeyLamp,
  kRoulette,
  kJitter,
  kVeil,
  kCount
};

constexpr uint32_t Dimension(uint32_t vertex, Draw draw) {
  return vertex * static_cast<uint32_t>(Draw::kCount) + static_cast<uint32_t>(draw);
}

// What an arrival gives a point if nothing blocks it, weighed against the bounce that could find it too.
inline Rgb UnshadowedLight(const ShadingPoint& point, const Arrival& arrival) {
  const float cosine_pdf = CosineHemispherePdf(Dot(point.normal, arrival.direction));
  const bool bounce_can_find = arrival.pdf_per_sr > 0 && Dot(point.geometric, arrival.direction) > 0;
  return arrival.irradiance *
         (bounce_can_find ? cosine_pdf * PowerHeuristic(arrival.pdf_per_sr, cosine_pdf) : cosine_pdf);
}

struct Bounce {
  Vec3 origin, direction;
  Vec3 normal;                // At the origin.
  float pdf_per_sr = 0;       // 0 if it was mirrored.
  uint32_t triangle = kNone;  // That it leaves.

  Ray AsRay() const { return Ray::From(triangle, origin, direction); }
};

// `local` is a cosine-weighted sample. If it is below the face it is mirrored above it, which
// keeps the energy that dropping it would lose.
inline Bounce BounceAlong(const ShadingPoint& point, const Basis& about_normal, Vec3 local) {
  const Vec3 direction = about_normal.ToWorld(local);
  const float height = Dot(direction, point.geometric);
  if (height > 0) {
    return {point.position, direction, point.normal, CosineHemispherePdf(local.z), point.triangle};
  }
  return {point.position, direction - point.geometric * (2 * height), point.normal, 0, point.triangle};
}

inline Bounce SampleBounce(const ShadingPoint& point, Vec2 u) {
  return BounceAlong(point, Basis::About(point.normal), SampleCosineHemisphere(u));
}

// The share of a light that a bounce keeps, when direct sampling finds it with this density.
inline float BounceShare(const Bounce& bounce, float light_pdf_per_sr) {
  if (light_pdf_per_sr == 0) return 1;
  return bounce.pdf_per_sr == 0 ? 0 : PowerHeuristic(bounce.pdf_per_sr, light_pdf_per_sr);
}

// Next-event estimation: calls `take(arrival)` with a sample of the tree's lights, of the sky and of each
// wide sun.
template <typename Take>
void SampleLights(const Frame& frame, const Lights& lights, const ShadingPoint& point,
                  const SobolPoint& random, uint32_t vertex, Take take) {
  if (!lights.tree.Empty()) {
    const Vec2 on_emitter = lights.tree_has_areas ? random.Pair(Dimension(vertex, Draw::kEmitter)) : Vec2{};
    take(SampleTree(frame, lights, point.position, point.normal, on_emitter,
                    random.Single(Dimension(vertex, Draw::kLightChoice)), vertex, point.triangle));
  }
  if (lights.sky.HasBrightParts()) {
    take(Scaled(SampleSky(lights.sky, random.Pair(Dimension(vertex, Draw::kSky))),
                lights.sky_shares.At(vertex)));
  }
  for (const Lamp& sun : lights.wide_suns) {
    const Vec2 on_sun = random.Pair(Dimension(vertex, Draw::kKeyLamp));
    take(SampleLamp(frame, sun, point.position, on_sun, vertex));
  }
}

// One of the key lamps, chosen by what it would give the point.
inline Arrival SampleKeyLamp(const Frame& frame, const Lights& lights, const ShadingPoint& point,
                             const SobolPoint& random, uint32_t vertex) {
  float u = random.Independent(Dimension(vertex, Draw::kKeyLamp));
  const Vec2 on_lamp = lights.soft_key_lamps ? random.Pair(Dimension(vertex, Draw::kKeyLamp)) : Vec2{};
  Arrival chosen;
  float chosen_weight = 0;
  float total = 0;
  for (const Lamp& lamp : lights.key_lamps) {
    const Arrival arrival = SampleLamp(frame, lamp, point.position, on_lamp, vertex);
    const float weight = Brightness(UnshadowedLight(point, arrival));
    if (weight <= 0) continue;
    total += weight;
    const float chance = weight / total;
    const bool replace = u < chance;
    u = std::min(replace ? u / chance : (u - chance) / (1 - chance), kBelowOne);
    if (replace) {
      chosen = arrival;
      chosen_weight = weight;
    }
  }
  if (total > 0) chosen.irradiance = chosen.irradiance * (total / chosen_weight);
  return chosen;
}

template <RayTracer Rays>
Rgb ShadowedLight(Rays& rays, const ShadingPoint& point, const Arrival& arrival) {
  const Rgb light = UnshadowedLight(point, arrival);
  if (IsBlack(light)) return {};
  const Ray ray = ShadowRay(rays, point, arrival);
  return light * Transmittance(rays, ray, rays.Occluded(ray));
}

// One sample of all the direct light at a vertex of a path. `parts` gets it as bounced light, times
// `throughput`.
template <RayTracer Rays>
Rgb DirectLight(Rays& rays, const Lights& lights, const ShadingPoint& point, const SobolPoint& random,
                uint32_t vertex, PathParts* parts = nullptr, Rgb throughput = {1, 1, 1}) {
  Rgb sum;
  const auto take = [&](const Arrival& arrival) {
    const Rgb light = ShadowedLight(rays, point, arrival);
    sum += light;
    if (parts != nullptr) parts->AddLight(arrival.group, throughput * light, false);
  };
  take(SampleKeyLamp(rays.GetFrame(), lights, point, random, vertex));
  SampleLights(rays.GetFrame(), lights, point, random, vertex, take);
  return sum;
}

// Russian roulette. Surviving by the root of the albedo lets a path fade before it ends, which is far
// less noisy in a bright room than surviving by the albedo itself.
inline float Survival(Rgb reflected, Rgb throughput, uint32_t vertex) {
  // A closed room that reflects everything must still end its paths. Doing so early would make
  // fireflies of the light that finds its way between white sheets.
  constexpr uint32_t kLongPath = 1024;
  return std::min(
      {std::sqrt(MaxComponent(reflected)), 4 * MaxComponent(throughput), vertex < kLongPath ? 1 : 0.98F});
}

struct PathLight {
  Rgb direct, indirect;
  bool met_back = false;  // The first surface was the back of a face.
};

template <RayTracer Rays>
class PathTracer {
 public:
  // `cache` has an entry for each page, which may be null.
  PathTracer(Rays& rays, const Lights& lights, const Mapping& mapping,
             std::span<const CacheBlock* const> cache)
      : rays_(rays), world_(rays.GetFrame().GetWorld()), lights_(lights), mapping_(mapping), cache_(cache) {}

  // The light that comes back along a bounce. The caller has traced that first ray, so
  // that it can trace many together, and samples the lights at its origin itself.
  PathLight Follow(Bounce bounce, Hit hit, const SobolPoint& random, PathParts* parts = nullptr) {
    PathLight light;
    Rgb throughput{1, 1, 1};
    for (uint32_t vertex = 1;; ++vertex) {
      const Landing landing = Land(bounce, hit, random, vertex, parts, throughput);
      (vertex == 1 ? light.direct : light.indirect) += throughput * landing.emitted;
      if (vertex == 1) light.met_back = hit.back;
      throughput *= landing.reflected;
      if (IsBlack(throughput)) return light;

      if (const PackedRgb* cached = CacheTexel(hit);
          cached != nullptr && cached->HasValue() &&
          (parts == nullptr || parts->AddCached(mapping_.triangles[hit.site.triangle].page,
                                                mapping_.PageUv(hit.site).template As<int>(), throughput))) {
        light.indirect += throughput * cached->Value();
        return light;
      }
      const ShadingPoint point = ShadingPointAt(rays_.GetFrame(), hit.site, hit.back);
      light.indirect += throughput * DirectLight(rays_, lights_, point, random, vertex, parts, throughput);

      const float survival = Survival(landing.reflected, throughput, vertex);
      if (random.Independent(Dimension(vertex, Draw::kRoulette)) >= survival) return light;
      throughput = throughput / survival;
      bounce = SampleBounce(point, random.Pair(Dimension(vertex, Draw::kBounce)));
      hit = rays_.Intersect(bounce.AsRay());
    }
  }

  // What Follow() finds as direct light, but in the shares that go on to bounce.
  Rgb BouncingEmission(const Bounce& bounce, Hit hit, const SobolPoint& random, PathParts* parts = nullptr) {
    return Land(bounce, hit, random, 2, parts, {1, 1, 1}).emitted;
  }

  // Where Follow() will look for a hit's light, so that a batch can fetch it ahead. May be null.
  const PackedRgb* CacheTexel(const Hit& hit) const {
    if (!hit || hit.back) return nullptr;  // Texels hold the front of a face.
    const uint32_t page = mapping_.triangles[hit.site.triangle].page;
    if (page == kNone || cache_[page] == nullptr) return nullptr;
    const Int2 texel = mapping_.PageUv(hit.site).template As<int>();
    return cache_[page]->rect.Contains(texel) ? &(*cache_[page])[texel] : nullptr;
  }

 private:
  struct Landing {
    Rgb emitted;    // Toward the bounce's origin, by all that it met.
    Rgb reflected;  // The weight of the light at the surface where it stopped.
  };

  // Takes a bounce through any veils, and leaves `hit` on the side of a surface whose light it takes.
  Landing Land(const Bounce& bounce, Hit& hit, const SobolPoint& random, uint32_t vertex, PathParts* parts,
               Rgb throughput) {
    const Ray ray = bounce.AsRay();
    Rgb emitted;
    Rgb weight{1, 1, 1};
    for (uint32_t layer = 0; hit; ++layer) {
      if (IsDeadSide(world_, hit)) {
        if (const Hit twin = FrontTwin(rays_, ray, hit)) hit = twin;
      }
      const Material& material = world_.MaterialOf(hit.site.triangle);
      const bool dead = hit.back && !material.double_sided;
      if (dead && !material.IsVeil() && material.translucency == 0) return {emitted, {}};
      if (!dead && material.Emits()) {
        const float pdf = TreePdfPerSr(rays_.GetFrame(), lights_, bounce.origin, bounce.normal,
                                       hit.site.triangle, bounce.direction, hit.distance);
        const Traits& traits = world_.TraitsOf(hit.site.triangle);
        const Rgb glow = weight * Emission(world_, material, hit.site) *
                         (BounceShare(bounce, pdf) * traits.glow.At(vertex - 1));
        emitted += glow;
        if (parts != nullptr) parts->AddLight(traits.group, throughput * glow, vertex == 1);
      }
      const Scattering scattering = Scatter(world_, material, hit.site);
      const Rgb reflected = dead ? Rgb{} : scattering.reflected;
      if (IsBlack(scattering.passed + scattering.diffused)) return {emitted, weight * reflected};

      const float total = Brightness(scattering.passed + reflected + scattering.diffused);
      const float pass_chance = Brightness(scattering.passed) / total;
      const float through_chance = Brightness(scattering.passed + scattering.diffused) / total;
      const float u = random.Independent(Hash(Dimension(vertex, Draw::kVeil), layer));
      if (u >= through_chance) return {emitted, weight * reflected / (1 - through_chance)};
      if (u >= pass_chance) {
        hit.back = !hit.back;
        return {emitted, weight * scattering.diffused / (through_chance - pass_chance)};
      }
      weight *= scattering.passed / pass_chance;
      hit = BeyondVeil(rays_, ray, hit);
    }
    const SkySample sky = lights_.sky.Toward(bounce.direction);
    const Rgb from_sky =
        weight * sky.radiance * (BounceShare(bounce, sky.pdf_per_sr) * lights_.sky_shares.At(vertex - 1));
    if (parts != nullptr) {
      parts->AddLight(kSkyGroup, throughput * from_sky, vertex == 1);
      parts->AddSky(bounce.direction, throughput * weight, vertex == 1);
    }
    return {emitted + from_sky, {}};
  }

  Rays& rays_;
  const World& world_;
  const Lights& lights_;
  const Mapping& mapping_;
  std::span<const CacheBlock* const> cache_;
};

}  // namespace bakefarm
