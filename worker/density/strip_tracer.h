#pragma once

#include <span>
#include <vector>

#include "worker/density/strip.h"
#include "worker/trace/path_tracer.h"
#include "worker/trace/shadow_batch.h"
#include "worker/trace/wall_probe.h"

namespace bakefarm {

// What whole paths have found of the light that no lamp gives directly.
struct AmbientTally {
  float sum = 0;
  float paths = 0;

  float Mean() const { return sum / std::max(paths, 1.0F); }
};

// Lights the points of a strip. They all use the same random numbers, so they differ only where light does.
template <RayTracer Rays>
class StripTracer {
 public:
  StripTracer(Rays& rays, const Lights& lights, const Mapping& mapping)
      : rays_(rays),
        world_(rays.GetFrame().GetWorld()),
        lights_(lights),
        paths_(rays, lights, mapping, {}),
        shadows_(rays) {}

  // There must be a site. `unit_m` is the length of the chart's unit.
  std::vector<StripPoint> Trace(std::span<const Site> sites, float unit_m, uint32_t seed,
                                AmbientTally& ambient) {
    points_.clear();
    for (const Site& site : sites) points_.push_back(ShadingPointAt(rays_.GetFrame(), site));
    std::vector<StripPoint> strip(sites.size());
    for (size_t i = 0; i < sites.size(); ++i) {
      strip[i].coverage = Coverage(world_, world_.MaterialOf(sites[i].triangle), sites[i]);
    }
    AddLamps(seed, strip);
    LookAround(seed, unit_m, strip);
    AddFacing(strip);
    FindWalls(strip);
    for (uint32_t path = 0; path < kPaths; ++path) {
      const SobolPoint random(Hash(seed, 1), path);
      const size_t i = Pick(random);
      if (strip[i].place == StripPoint::Place::kBuried) continue;
      const Bounce bounce = SampleBounce(points_[i], random.Pair(Dimension(0, Draw::kBounce)));
      const PathLight light = paths_.Follow(bounce, rays_.Intersect(bounce.AsRay()), random);
      ambient.sum += Brightness(light.direct + light.indirect);
      ++ambient.paths;
    }
    return strip;
  }

 private:
  static constexpr uint32_t kPaths = 2;
  static constexpr uint32_t kLampSamples = 6;

  size_t Pick(const SobolPoint& random) const {
    return std::min(points_.size() - 1, static_cast<size_t>(random.Single(Dimension(0, Draw::kJitter)) *
                                                            static_cast<float>(points_.size())));
  }

  // Lamps count in full whatever their mode, as a shadow mask needs texels at their shadows too.
  void AddLamps(uint32_t seed, std::vector<StripPoint>& strip) {
    const Frame& frame = rays_.GetFrame();
    const auto add = [&](float weight, const auto& arrival_at) {
      for (uint32_t i = 0; i < points_.size(); ++i) {
        const Arrival arrival = arrival_at(points_[i].position);
        shadows_.Add(i, points_[i], arrival, UnshadowedLight(points_[i], arrival) * weight);
      }
    };
    for (const Lamp& lamp : lights_.key_lamps) {
      add(1, [&](Vec3 at) { return ArrivalFromLamp(frame, lamp, at); });
    }
    constexpr float kShare = 1.0F / kLampSamples;
    for (uint32_t sample = 0; sample < kLampSamples && lights_.AnySampled(); ++sample) {
      const SobolPoint random(seed, sample);
      const Vec2 u = random.Pair(Dimension(0, Draw::kEmitter));
      for (const Lamp& sun : lights_.wide_suns) {
        add(kShare, [&](Vec3 at) { return ArrivalFromLamp(frame, sun, at, u); });
      }
      if (lights_.sky.HasBrightParts()) add(kShare, [&](Vec3) { return SampleSky(lights_.sky, u); });
      if (lights_.tree.Empty()) continue;
      const ShadingPoint& chooser = points_[Pick(random)];
      const LightTree::Choice choice =
          lights_.tree.Sample(Lights::ToTreeFrame(frame, chooser.position), chooser.normal,
                              random.Single(Dimension(0, Draw::kLightChoice)));
      if (choice.light == kNone) continue;
      add(kShare / choice.probability, [&](Vec3 at) {
        const size_t lamps = lights_.tree_lamps.size();
        if (choice.light < lamps) return ArrivalFromLamp(frame, lights_.tree_lamps[choice.light], at, u);
        Arrival arrival = SampleEmitter(frame, lights_.emitters[choice.light - lamps], at, u);
        arrival.pdf_per_sr *= choice.probability;
        return arrival;
      });
    }
    shadows_.Trace([&](uint32_t i, Rgb light, Rgb passed) { strip[i].direct += Brightness(light * passed); });
  }

  void LookAround(uint32_t seed, float unit_m, std::vector<StripPoint>& strip) {
    const Vec3 across = Basis::About(points_[points_.size() / 2].normal).x;
    std::vector<Ray> rays;
    for (uint32_t direction = 0; direction < kStripDirections; ++direction) {
      const Vec3 local =
          SampleCosineHemisphere(SobolPoint(seed, direction).Pair(Dimension(0, Draw::kBounce)));
      for (const ShadingPoint& point : points_) {
        const Vec3 y = Normalize(Cross(point.normal, across));
        const Basis basis =
            y == Vec3{} ? Basis::About(point.normal) : Basis{Cross(y, point.normal), y, point.normal};
        rays.push_back(BounceAlong(point, basis, local).AsRay());
      }
    }
    std::vector<Hit> hits(rays.size());
    rays_.Intersect(rays, hits);
    for (size_t i = 0; i < strip.size(); ++i) {
      int backs = 0;
      bool sees_out = strip[i].direct > 0;
      for (size_t direction = 0; direction < kStripDirections; ++direction) {
        const Ray& ray = rays[direction * strip.size() + i];
        Hit hit = hits[direction * strip.size() + i];
        if (hit && world_.MaterialOf(hit.site.triangle).IsVeil()) hit = rays_.Intersect(ray, Accept::kSolid);
        strip[i].distances[direction] = hit ? hit.distance / unit_m : kInfinity;
        sees_out = sees_out || !hit;
        if (!sees_out && 2 * backs <= kStripDirections && IsBehindWall(rays_, ray, hit)) ++backs;
      }
      const bool buried = !sees_out && 2 * backs > kStripDirections;
      strip[i].place = buried ? StripPoint::Place::kBuried : StripPoint::Place::kOpen;
    }
  }

  void FindWalls(std::vector<StripPoint>& strip) {
    constexpr float kHeightInSpacings = 0.05F;
    constexpr float kCosOfSlope = 0.5F;
    for (size_t i = 1; i < strip.size(); ++i) {
      const float height = kHeightInSpacings * Length(points_[i].position - points_[i - 1].position);
      const auto anchor = [&](const ShadingPoint& p) {
        return Anchor{
            .site = {p.triangle}, .position = p.position + p.geometric * height, .normal = p.geometric};
      };
      const Hit hit =
          rays_.Intersect(SkimmingRay(anchor(points_[i - 1]), anchor(points_[i])), Accept::kSolid);
      strip[i].walled =
          hit && std::abs(Dot(world_.face_normals[hit.site.triangle], points_[i].geometric)) < kCosOfSlope;
    }
  }

  // Ambient light is seldom the same from all sides, so it changes where the surface bends.
  void AddFacing(std::vector<StripPoint>& strip) const {
    constexpr float kUnevenness = 0.6F;
    const Vec3 middle = points_[points_.size() / 2].normal;
    const Vec3 brightest = Normalize(middle + Normalize(points_.back().position - points_.front().position));
    for (size_t i = 0; i < strip.size(); ++i) {
      strip[i].facing =
          (1 + kUnevenness * Dot(points_[i].normal, brightest)) / (1 + kUnevenness * Dot(middle, brightest));
    }
  }

  Rays& rays_;
  const World& world_;
  const Lights& lights_;
  PathTracer<Rays> paths_;
  ShadowBatch<Rays> shadows_;
  std::vector<ShadingPoint> points_;
};

}  // namespace bakefarm
