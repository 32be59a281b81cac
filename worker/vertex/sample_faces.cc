#include "worker/vertex/sample_faces.h"

#include "common/sampling/sphere.h"
#include "worker/trace/path_tracer.h"

namespace bakefarm {
namespace {

constexpr uint32_t kFaceBurialRays = 6;
// What is sunk in the ground must not darken what shows, but still needs a value.
constexpr float kBuriedWeight = 1e-3F;
// Pulls a face's corners together as hard as this many samples would, so that noise cannot tilt it.
constexpr float kSmoothingSamples = 4;

struct PointSample {
  // The SH of the openness that was found along `direction` on the front, and against it on the back.
  VertexValue ValueOf(Rgb light, Vec2 open) const {
    VertexValue made{light};
    AddToSh(made.open, direction, open.x * 2 * kPi);
    AddToSh(made.open, -direction, open.y * 2 * kPi);
    return made;
  }

  Site site;
  Vec2 square;  // That chose its directions.
  Vec3 direction;
  Rgb path_light;
  Vec2 openness;
  Rgb sampled_light;
  bool buried = false;
};

// Points differ mostly because their rays ran different ways, which a fit would take for a slope. So each is
// the face's mean, plus how it differs from the few whose rays ran alike.
std::vector<VertexValue> ValuesOf(std::span<const PointSample> samples) {
  constexpr size_t kSamplesOfABin = 4;
  struct Bin {
    Rgb light;
    Vec2 openness;
    float count = 0;
  };
  std::vector<Bin> bins(std::max<size_t>(1, std::bit_floor(samples.size()) / kSamplesOfABin));
  const size_t rows = size_t{1} << (static_cast<unsigned>(std::bit_width(bins.size())) - 1) / 2U;
  const size_t columns = bins.size() / rows;
  const auto bin_of = [&](const PointSample& sample) -> Bin& {
    return bins[static_cast<size_t>(sample.square.y * static_cast<float>(rows)) * columns +
                static_cast<size_t>(sample.square.x * static_cast<float>(columns))];
  };
  const auto in_the_open = static_cast<float>(std::ranges::count(samples, false, &PointSample::buried));
  VertexValue mean;
  for (const PointSample& sample : samples) {
    if (sample.buried) continue;
    Bin& bin = bin_of(sample);
    bin = {bin.light + sample.path_light, bin.openness + sample.openness, bin.count + 1};
    mean.AddScaled(sample.ValueOf(sample.path_light, sample.openness), 1 / in_the_open);
  }
  std::vector<VertexValue> values(samples.size(), mean);
  for (size_t i = 0; i < samples.size(); ++i) {
    const PointSample& sample = samples[i];
    values[i].light += sample.sampled_light;
    if (const auto [light, openness, count] = bin_of(sample); count > 1 && !sample.buried) {
      values[i].AddScaled(
          sample.ValueOf(sample.path_light * count - light, sample.openness * count - openness),
          1 / (count - 1));
    }
  }
  return values;
}

template <RayTracer Rays>
class FaceSampler {
 public:
  FaceSampler(Rays& rays, const Lights& lights, const Mapping& mapping, const FaceBatch& batch)
      : rays_(rays),
        world_(rays.GetFrame().GetWorld()),
        lights_(lights),
        batch_(batch),
        tracer_(rays, lights, mapping, batch.cache) {}

  FaceMoments Sample(const SampledFace& face) {
    const WorldInstance& instance = world_.instances.at(face.instance);
    const uint32_t triangle = instance.begin + face.triangle;
    if (world_.face_normals.at(triangle) == Vec3{}) return {};
    const float sample_m2 = Area(world_.positions[triangle]) / static_cast<float>(face.samples);
    const auto bits = std::bit_cast<std::array<uint32_t, 3>>(world_.positions[triangle][0]);
    const uint32_t seed = Hash(Hash(Hash(batch_.seed, face.triangle), Hash(bits[0], bits[1])), bits[2]);

    std::vector<PointSample> samples;
    samples.reserve(face.samples);
    for (uint32_t i = 0; i < face.samples; ++i) samples.push_back(SampleAt(triangle, SobolPoint(seed, i)));
    const std::vector<VertexValue> values = ValuesOf(samples);

    FaceMoments moments{};
    float total_m2 = 0;
    for (size_t i = 0; i < samples.size(); ++i) {
      const Site& site = samples[i].site;
      const float weight_m2 = samples[i].buried ? sample_m2 * kBuriedWeight : sample_m2;
      const auto [a, b, c] =
          instance.InWorldOrder<float>({1 - site.weights.x - site.weights.y, site.weights.x, site.weights.y});
      const Vec3 weights{a, b, c};
      for (int corner = 0; corner < 3; ++corner) {
        moments.values[corner].AddScaled(values[i], weights[corner] * weight_m2);
        moments.mass[corner] += weights * (weights[corner] * weight_m2);
      }
      total_m2 += weight_m2;
    }
    const float pull = total_m2 * kSmoothingSamples / static_cast<float>(face.samples) / 12;
    for (int corner = 0; corner < 3; ++corner) {
      moments.mass[corner] += Vec3::All(-pull);
      moments.mass[corner][corner] += 3 * pull;
    }
    return moments;
  }

 private:
  PointSample SampleAt(uint32_t triangle, const SobolPoint& random) {
    const Site site{triangle, SampleTriangle(random.Pair(Dimension(0, Draw::kJitter)))};
    const Vec2 u = random.Pair(Dimension(0, Draw::kBounce));
    const ShadingPoint point = ShadingPointAt(rays_.GetFrame(), site);
    const Bounce bounce = SampleBounce(point, u);
    const Hit hit = rays_.Intersect(bounce.AsRay());
    const PathLight path = tracer_.Follow(bounce, hit, random);

    const Vec3 direction = Basis::About(point.geometric).ToWorld(SampleSphere({u.x / 2, u.y}));
    Vec2 openness{Openness(point, direction), 0};
    if (world_.MaterialOf(triangle).double_sided) {
      openness.y = Openness(ShadingPointAt(rays_.GetFrame(), site, true), -direction);
    }
    return {site,
            u,
            direction,
            path.direct + path.indirect,
            openness,
            DirectLight(rays_, lights_, point, random, 0),
            hit && IsDeadSide(world_, hit) && IsBuried(point)};
  }

  float Openness(const ShadingPoint& point, Vec3 direction) {
    const Ray ray{point.position, direction, 0, batch_.ao_distance_m, point.triangle};
    return Brightness(Transmittance(rays_, ray, rays_.Occluded(ray)));
  }

  bool IsBuried(const ShadingPoint& point) {
    const Basis axes = Basis::About(point.geometric);
    for (uint32_t i = 0; i < kFaceBurialRays; ++i) {
      const Ray ray =
          Ray::From(point.triangle, point.position, axes.ToWorld(SpiralDirection(i, 2 * kFaceBurialRays)));
      const Hit hit = rays_.Intersect(ray);
      if (!hit || !IsDeadSide(world_, hit)) return false;
    }
    return true;
  }

  Rays& rays_;
  const World& world_;
  const Lights& lights_;
  const FaceBatch& batch_;
  PathTracer<Rays> tracer_;
};

}  // namespace

std::vector<FaceMoments> SampleFaces(const TracedScene& scene, const Mapping& mapping, const FaceBatch& batch,
                                     uint64_t& rays_traced) {
  return scene.WithRays(batch.tile, rays_traced, [&](auto& rays) {
    FaceSampler sampler(rays, scene.GetLights(), mapping, batch);
    std::vector<FaceMoments> moments;
    moments.reserve(batch.faces.size());
    for (const SampledFace& face : batch.faces) moments.push_back(sampler.Sample(face));
    return moments;
  });
}

}  // namespace bakefarm
