#include <set>

#include "common/sampling/sobol.h"
#include "worker/preview/lens.h"
#include "worker/preview/preview.h"

namespace bakefarm {
namespace {

constexpr Int2 kTrialSize{24, 14};
constexpr uint32_t kStandpoints = 48;
constexpr float kEyeHeightM = 1.6F;
constexpr double kAerialFovRad = 0.6;
constexpr double kInteriorFovRad = 1.1;
constexpr float kCellsAcross = 24;

// Each face's weight is the root of its area, so that neither a vast ground plane nor a dense prop
// draws all the attention.
std::vector<double> CumulativeInterest(const World& world, bool floors_only) {
  std::vector<double> sums(world.TriangleCount());
  double total = 0;
  for (uint32_t t = 0; t < sums.size(); ++t) {
    const Vec3 normal = AreaNormal(world.positions[t]);
    const float length = Length(normal);
    if (!floors_only || normal.y > 0.9F * length) total += floors_only ? length : std::sqrt(length);
    sums[t] = total;
  }
  return sums;
}

Vec3 PickPoint(const Frame& frame, const std::vector<double>& cumulative, uint32_t index) {
  const SobolPoint random(0, index);
  const auto found = std::ranges::upper_bound(cumulative, random.Single(0) * cumulative.back());
  const auto triangle =
      static_cast<uint32_t>(std::min(found - cumulative.begin(), std::ssize(cumulative) - 1));
  return Interpolate(frame.Positions(triangle), SampleTriangle(random.Pair(1)));
}

// Bounds most of what is worth seeing.
Box Subject(const Frame& frame) {
  constexpr uint32_t kPoints = 512;
  const std::vector<double> interest = CumulativeInterest(frame.GetWorld(), false);
  Box subject;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<float> along;
    along.reserve(kPoints);
    for (uint32_t i = 0; i < kPoints; ++i) along.push_back(PickPoint(frame, interest, i)[axis]);
    std::ranges::sort(along);
    subject.low[axis] = along[kPoints / 50];
    subject.high[axis] = along[kPoints - 1 - kPoints / 50];
  }
  return subject;
}

Vec3 Heading(float turns, float rise) {
  return Normalize(Vec3{std::cos(2 * kPi * turns), rise, std::sin(2 * kPi * turns)});
}

// Counts the different places and directions of the fronts in view, marked down for any backs.
template <RayTracer Rays>
float Score(Rays& rays, const Camera& camera, float cell_size) {
  const Lens lens(rays.GetFrame(), camera, kTrialSize);
  std::set<std::pair<Int3, Int3>> seen;
  float backs = 0;
  Rect{{}, kTrialSize}.ForEach([&](Int2 pixel) {
    const Ray ray = lens.Through(CenterOf(pixel));
    const Hit first = rays.Intersect(ray);
    const Hit hit = SkipCulled(rays, ray, first);
    if (first.back) backs += 1.0F / (kTrialSize.x * kTrialSize.y);
    if (!hit || hit.back) return;
    const Vec3 normal = rays.GetFrame().GetWorld().face_normals[hit.site.triangle];
    seen.emplace(((ray.origin + ray.direction * hit.distance) / cell_size).As<int>(),
                 (normal * 1.5F).As<int>());
  });
  return static_cast<float>(seen.size()) * Square(1 - 0.9F * backs);
}

}  // namespace

Camera ChooseViewpoint(const TracedScene& scene, uint64_t& rays_traced) {
  return scene.WithRays(0, rays_traced, [&](auto& rays) {
    const Frame& frame = rays.GetFrame();
    const Box subject = Subject(frame);
    const float radius = std::max(Length(subject.Size()) / 2, 1e-4F);
    Camera best;
    float best_score = -1;
    const auto consider = [&](Vec3 eye, Vec3 forward, double fov) {
      const Camera camera{frame.Origin() + eye.As<double>(), forward, {0, 1, 0}, fov};
      const float score = Score(rays, camera, 2 * radius / kCellsAcross);
      if (score <= best_score) return;
      best = camera;
      best_score = score;
    };

    for (const float turns : {0.15F, 0.4F, 0.65F, 0.9F}) {
      const Vec3 forward = -Heading(turns, 0.6F);
      consider(subject.Center() - forward * (2.6F * radius), forward, kAerialFovRad);
    }
    const std::vector<double> floors = CumulativeInterest(frame.GetWorld(), true);
    for (uint32_t i = 0; i < kStandpoints; ++i) {
      const Vec3 eye = PickPoint(frame, floors, i) + Vec3{0, std::min(kEyeHeightM, radius / 2), 0};
      const Vec3 inward = subject.Center() - eye;
      consider(eye, Heading(std::atan2(inward.z, inward.x) / (2 * kPi), -0.15F), kInteriorFovRad);
    }
    return best;
  });
}

}  // namespace bakefarm
