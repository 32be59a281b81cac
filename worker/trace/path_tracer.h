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
HOST_DEVICE inline Rgb UnshadowedLight(const ShadingPoint& point, const Arrival& arrival) {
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

  HOST_DEVICE Ray AsRay() const { return Ray::From(triangle, origin, direction); }
};

// `local` is a cosine-weighted sample. If it is below the face it is mirrored above it, which
// keeps the energy that dropping it would lose.
HOST_DEVICE inline Bounce BounceAlong(const ShadingPoint& point, const Basis& about_normal, Vec3 local) {
  const Vec3 direction = about_normal.ToWorld(local);
  const float height = Dot(direction, point.geometric);
  if (height > 0) {
    return {point.position, direction, point.normal, CosineHemispherePdf(local.z), point.triangle};
  }
  return {point.position, direction - point.geometric * (2 * height), point.normal, 0, point.triangle};
}

HOST_DEVICE inline Bounce SampleBounce(const ShadingPoint& point, Vec2 u) {
  return BounceAlong(point, Basis::About(point.normal), SampleCosineHemisphere(u));
}

// The share of a light that a bounce keeps, when direct sampling finds it with this density.
HOST_DEVICE inline float BounceShare(const Bounce& bounce, float light_pdf_per_sr) {
  if (light_pdf_per_sr == 0) return 1;
  return bounce.pdf_per_sr == 0 ? 0 : PowerHeuristic(bounce.pdf_per_sr, light_pdf_per_sr);
}

// Next-event estimation: calls `take(arrival)` with a sample of the tree's choice, of the sky and of each
// wide sun.
template <typename Take>
HOST_DEVICE void SampleLights(const Frame& frame, const Lights& lights, const ShadingPoint& point,
                              const SobolPoint& random, uint32_t vertex, LightTree::Choice choice,
                              Take take) {
  if (!lights.tree.Empty()) {
    const Vec2 on_emitter = lights.tree_has_areas ? random.Pair(Dimension(vertex, Draw::kEmitter)) : Vec2{};
    take(SampleChosen(frame, lights, choice, point.position, on_emitter, vertex, point.triangle));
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

template <typename Take>
HOST_DEVICE void SampleLights(const Frame& frame, const Lights& lights, const ShadingPoint& point,
                              const SobolPoint& random, uint32_t vertex, Take take) {
  LightTree::Choice choice;
  if (!lights.tree.Empty()) {
    choice = lights.tree.Sample(Lights::ToTreeFrame(frame, point.position), point.normal,
                                random.Single(Dimension(vertex, Draw::kLightChoice)));
  }
  SampleLights(frame, lights, point, random, vertex, choice, take);
}

// One of the key lamps, chosen by what it would give the point.
HOST_DEVICE inline Arrival SampleKeyLamp(const Frame& frame, const Lights& lights, const ShadingPoint& point,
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
    u = BelowOne(replace ? u / chance : (u - chance) / (1 - chance));
    if (replace) {
      chosen = arrival;
      chosen_weight = weight;
    }
  }
  if (total > 0) chosen.irradiance = chosen.irradiance * (total / chosen_weight);
  return chosen;
}

template <RayTracer Rays>
HOST_DEVICE Rgb ShadowedLight(Rays& rays, const ShadingPoint& point, const Arrival& arrival) {
  const Rgb light = UnshadowedLight(point, arrival);
  if (IsBlack(light)) return {};
  const Ray ray = ShadowRay(rays, point, arrival);
  return light * Transmittance(rays, ray, rays.Occluded(ray));
}

// Calls `take(arrival)` so as to sample all the direct light at a vertex of a path.
template <typename Take>
HOST_DEVICE void SampleAllLights(const Frame& frame, const Lights& lights, const ShadingPoint& point,
                                 const SobolPoint& random, uint32_t vertex, Take take) {
  if (!lights.key_lamps.empty()) take(SampleKeyLamp(frame, lights, point, random, vertex));
  SampleLights(frame, lights, point, random, vertex, take);
}

template <RayTracer Rays>
Rgb DirectLight(Rays& rays, const Lights& lights, const ShadingPoint& point, const SobolPoint& random,
                uint32_t vertex) {
  Rgb sum;
  SampleAllLights(rays.GetFrame(), lights, point, random, vertex,
                  [&](const Arrival& arrival) { sum += ShadowedLight(rays, point, arrival); });
  return sum;
}

// Russian roulette. Surviving by the root of the albedo lets a path fade before it ends, which is far
// less noisy in a bright room than surviving by the albedo itself.
HOST_DEVICE inline float Survival(float reflectance, Rgb throughput, uint32_t vertex) {
  // A closed room that reflects everything must still end its paths. Doing so early would make
  // fireflies of the light that finds its way between white sheets.
  constexpr uint32_t kLongPath = 1024;
  return std::min({std::sqrt(reflectance), 4 * MaxComponent(throughput), vertex < kLongPath ? 1 : 0.98F});
}

struct PathLight {
  Rgb direct, indirect;
  bool met_back = false;  // The first surface was the back of a face.
};

struct Path {
  Bounce bounce;  // Its latest.
  SobolPoint random;
  PathParts* parts = nullptr;
  Rgb throughput{1, 1, 1};
  float reflectance = 1;  // Of the surface where it stands, in its brightest channel.
  uint32_t vertex = 1;    // That the bounce leads to.
};

template <RayTracer Rays>
class PathTracer {
 public:
  // `cache` has an entry for each page, which may be null, or is empty.
  HOST_DEVICE PathTracer(Rays& rays, const Lights& lights, const Mapping& mapping,
                         std::span<const CacheBlock* const> cache)
      : rays_(rays), world_(rays.GetFrame().GetWorld()), lights_(lights), mapping_(mapping), cache_(cache) {}

  // The light that comes back along a bounce. The caller has traced that first ray, and samples the lights at
  // its origin itself.
  HOST_DEVICE PathLight Follow(const Bounce& bounce, Hit hit, const SobolPoint& random,
                               PathParts* parts = nullptr) {
    PathLight light;
    Path path{bounce, random, parts};
    const auto aim = [&](const ShadingPoint& point, const Arrival& arrival) {
      const Rgb aimed = path.throughput * ShadowedLight(rays_, point, arrival);
      light.indirect += aimed;
      if (parts != nullptr) parts->AddLight(arrival.group, aimed, false);
    };
    while (Arrive(path, hit, light, CacheTexel(hit)) && Leave(path, hit, aim)) {
      hit = rays_.Intersect(path.bounce.AsRay());
    }
    return light;
  }

  // Adds what a path finds at the end of its bounce. Returns whether it must go on from `hit`, as it does
  // where the cache has nothing. `texel` is the CacheTexel() of the hit.
  HOST_DEVICE bool Arrive(Path& path, Hit& hit, PathLight& light, const PackedRgb* texel) {
    Landing landing;
    if (!hit) {
      landing.emitted = FromSky(path, {1, 1, 1});
    } else if (const Material& material = world_.MaterialOf(hit.site.triangle); !IsPlain(material, hit)) {
      Hit moved = hit;  // Copies, so that the usual case can keep all in registers.
      landing = Land(Path(path), moved);
      hit = moved;
      texel = CacheTexel(hit);
    } else if (!IsDeadSide(world_, hit)) {
      landing.reflected = Scatter(world_, material, hit.site).reflected;
    }
    if (path.vertex == 1) {
      light.direct = landing.emitted;
      light.met_back = hit.back;
    } else {
      light.indirect += path.throughput * landing.emitted;
    }
    path.throughput *= landing.reflected;
    path.reflectance = MaxComponent(landing.reflected);
    if (IsBlack(path.throughput)) return false;
    if (texel == nullptr || !texel->HasValue() ||
        (path.parts != nullptr &&
         !path.parts->AddCached(mapping_.triangles[hit.site.triangle].page,
                                mapping_.PageUv(hit.site).template As<int>(), path.throughput))) {
      return true;
    }
    light.indirect += path.throughput * texel->Value();
    return false;
  }

  // Calls `aim(point, arrival)` for the lights where a path stands. Returns whether it takes another bounce.
  template <typename Aim>
  HOST_DEVICE bool Leave(Path& path, const Hit& hit, Aim aim) {
    const ShadingPoint point = ShadingPointAt(rays_.GetFrame(), hit.site, hit.back);
    SampleAllLights(rays_.GetFrame(), lights_, point, path.random, path.vertex,
                    [&](const Arrival& arrival) { aim(point, arrival); });
    const float survival = Survival(path.reflectance, path.throughput, path.vertex);
    if (path.random.Independent(Dimension(path.vertex, Draw::kRoulette)) >= survival) return false;
    path.throughput = path.throughput / survival;
    path.bounce = SampleBounce(point, path.random.Pair(Dimension(path.vertex, Draw::kBounce)));
    ++path.vertex;
    return true;
  }

  // What Follow() finds as direct light, but in the shares that go on to bounce.
  Rgb BouncingEmission(const Bounce& bounce, Hit hit, const SobolPoint& random, PathParts* parts = nullptr) {
    return Land({.bounce = bounce, .random = random, .parts = parts, .vertex = 2}, hit).emitted;
  }

  // Where the cache has a hit's light. May be null.
  HOST_DEVICE const PackedRgb* CacheTexel(const Hit& hit) const {
    if (!hit || hit.back) return nullptr;  // Texels hold the front of a face.
    const uint32_t page = mapping_.triangles[hit.site.triangle].page;
    if (page >= cache_.size() || cache_[page] == nullptr) return nullptr;
    const Int2 texel = mapping_.PageUv(hit.site).template As<int>();
    return cache_[page]->rect.Contains(texel) ? &(*cache_[page])[texel] : nullptr;
  }

 private:
  struct Landing {
    Rgb emitted;    // Toward the bounce's origin, by all that it met.
    Rgb reflected;  // The weight of the light at the surface where it stopped.
  };

  // Whether all that can happen at a hit is that it reflects, or that it is dead.
  HOST_DEVICE static bool IsPlain(const Material& material, const Hit& hit) {
    return !material.Emits() && !material.IsVeil() && material.translucency == 0 &&
           (!hit.back || hit.twinless || material.double_sided);
  }

  // `weight` is what veils have let through.
  HOST_DEVICE Rgb FromSky(const Path& path, Rgb weight) const {
    const SkySample sky = lights_.sky.Toward(path.bounce.direction);
    const Rgb from_sky = weight * sky.radiance *
                         (BounceShare(path.bounce, sky.pdf_per_sr) * lights_.sky_shares.At(path.vertex - 1));
    if (path.parts != nullptr) {
      path.parts->AddLight(kSkyGroup, path.throughput * from_sky, path.vertex == 1);
      path.parts->AddSky(path.bounce.direction, path.throughput * weight, path.vertex == 1);
    }
    return from_sky;
  }

  // Takes a bounce through any veils, and leaves `hit` on the side of a surface whose light it takes.
  [[gnu::noinline]] HOST_DEVICE Landing Land(const Path& path, Hit& hit) {
    const auto& [bounce, random, parts, throughput, reflectance, vertex] = path;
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
    return {emitted + FromSky(path, weight), {}};
  }

  Rays& rays_;
  const World& world_;
  const Lights& lights_;
  const Mapping& mapping_;
  std::span<const CacheBlock* const> cache_;
};

}  // namespace bakefarm
