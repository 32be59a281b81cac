#include "worker/trace/gatherer.h"

#include "common/math/prefetch.h"
#include "common/math/wide.h"

namespace bakefarm {
namespace {

constexpr size_t kBatchSamples = 2048;  // Long paths thin a batch out, and few rays trace slowly.

void PrefetchEmitters(const World& world, const Lights& lights,
                      std::span<const LightTree::Descent> descents) {
  for (const LightTree::Descent& descent : descents) {
    const size_t emitter = descent.choice.light - lights.tree_lamps.size();
    if (emitter >= lights.emitters.size()) continue;  // It is a lamp, or nothing.
    const uint32_t triangle = lights.emitters[emitter];
    Prefetch(world.positions[triangle]);
    Prefetch(world.face_normals[triangle]);
    Prefetch(world.looks[triangle].material);
  }
}

}  // namespace

BAKEFARM_WIDE void Gatherer::DrawPairs(uint32_t seed, Draw draw, std::vector<Vec2>& pairs) const {
  pairs.resize(indices_.size());
  std::ranges::transform(indices_, pairs.begin(),
                         [=](uint32_t index) { return SobolPoint(seed, index).Pair(Dimension(0, draw)); });
}

BAKEFARM_WIDE void Gatherer::Start(const GatherWork& work, Runs runs) {
  DrawPairs(work.seed, Draw::kBounce, squares_);
  found_.assign(indices_.size(), {});
  for (size_t i = 0; const TexelRun& run : runs) {
    const Guide* guide = work.GuideOf(run);
    for (const size_t end = i + run.count; i < end; ++i) found_[i].Steer(guide, squares_[i]);
  }
  directions_.resize(indices_.size());
  std::ranges::transform(squares_, directions_.begin(), [](Vec2 u) { return SampleCosineHemisphere(u); });

  const bool aims = lights_.AnySampled();
  if (aims) DrawPairs(work.seed, Draw::kJitter, jitters_);
  points_.resize(aims ? indices_.size() : 0);
  bounces_.resize(indices_.size());
  for (size_t i = 0; const TexelRun& run : runs) {
    const TexelOrigin origin(rays_.GetFrame(), mapping_, run);
    const ShadingPoint center = origin.At({0.5F, 0.5F});
    for (const size_t end = i + run.count; i < end; ++i) {
      bounces_[i] = origin.BounceFrom(aims ? points_[i] = origin.At(jitters_[i]) : center, directions_[i]);
    }
  }
}

BAKEFARM_WIDE void Gatherer::AimAtLights(uint32_t seed) {
  const Frame& frame = rays_.GetFrame();
  descents_.resize(points_.size());
  if (!lights_.tree.Empty()) {
    DrawPairs(seed, Draw::kLightChoice, picks_);
    const Vec3 shift = Lights::ToTreeFrame(frame, {});
    for (size_t i = 0; i < points_.size(); ++i) {
      descents_[i] = {points_[i].position + shift, points_[i].normal, picks_[i].x};
    }
    lights_.tree.Sample(descents_);
    if (!lights_.emitters.empty()) PrefetchEmitters(frame.GetWorld(), lights_, descents_);
  }
  aims_.clear();
  for (uint32_t i = 0; i < points_.size(); ++i) {
    const ShadingPoint& point = points_[i];
    SampleLights(frame, lights_, point, SobolPoint(seed, indices_[i]), 0, descents_[i].choice,
                 [&](const Arrival& arrival) {
                   shadows_.Add(aims_.size(), point, arrival, UnshadowedLight(point, arrival));
                   aims_.push_back({i, arrival.group, arrival.direction});
                 });
  }
  shadows_.Trace([&](uint32_t i, Rgb light, Rgb passed) {
    const auto& [sample, group, direction] = aims_[i];
    found_[sample].aimed += light * passed;
    if (layers_ != nullptr) {
      layers_->AddAimed(sample, points_[sample].normal, {light * passed, direction}, group);
    }
  });
}

void Gatherer::AddUp(Runs runs, GatherTotals totals) const {
  GuideTally unwanted{};
  for (size_t i = 0; const TexelRun& run : runs) {
    TexelSums texel = totals.sums[run.cell];
    GuideTally& tally = run.patch == kNone ? unwanted : totals.tallies[run.patch];
    for (const size_t end = i + run.count; i < end; ++i) {
      found_[i].AddTo(texel);
      tally[found_[i].bin] += found_[i].Lesson();
    }
    totals.sums[run.cell] = texel;
  }
}

void Gatherer::AddLayers(Runs runs) {
  for (uint32_t i = 0; const TexelRun& run : runs) {
    for (const uint32_t end = i + run.count; i < end; ++i) {
      const PathLight& light = found_[i].path;
      layers_->AddBounce(i, run.cell, bounces_[i].normal,
                         {light.direct + light.indirect, bounces_[i].direction}, found_[i].weight,
                         Occlusion(bounces_[i].AsRay(), paths_.FirstHits()[i]));
    }
  }
}

float Gatherer::Occlusion(Ray ray, const Hit& hit) {
  ray.end = layers_->Plan().ao_distance_m;
  if (!hit || hit.distance >= ray.end) return 0;
  if (!rays_.GetFrame().GetWorld().MaterialOf(hit.site.triangle).IsVeil()) return 1;
  return 1 - Brightness(Transmittance(rays_, ray, rays_.Occluded(ray)));
}

void Gatherer::Run(const GatherWork& work, GatherTotals totals) {
  for (Runs rest = work.runs; !rest.empty();) {
    indices_.clear();
    size_t taken = 0;
    for (; taken < rest.size() && indices_.size() < kBatchSamples; ++taken) {
      for (uint32_t i = 0; i < rest[taken].count; ++i) indices_.push_back(rest[taken].first_index + i);
    }
    const Runs runs = rest.first(taken);
    rest = rest.subspan(taken);

    const std::span<PathParts> parts =
        layers_ != nullptr ? layers_->BeginBatch(indices_.size()) : std::span<PathParts>();
    Start(work, runs);
    AimAtLights(work.seed);
    paths_.Follow(bounces_, work.seed, indices_, parts, found_);
    AddUp(runs, totals);
    if (layers_ != nullptr) AddLayers(runs);
  }
}

}  // namespace bakefarm
