#pragma once

#include <span>
#include <vector>

#include "worker/trace/layer_sums.h"
#include "worker/trace/path_batch.h"

namespace bakefarm {

// Takes a block's samples on the processor, in batches. Each step is a short loop over a whole batch.
class Gatherer {
 public:
  // `layers` may be null.
  Gatherer(HostRays& rays, const Lights& lights, const Mapping& mapping,
           std::span<const CacheBlock* const> cache, LayerSums* layers)
      : rays_(rays),
        lights_(lights),
        mapping_(mapping),
        layers_(layers),
        paths_(rays, lights, mapping, cache),
        shadows_(rays) {}

  void Run(const GatherWork& work, GatherTotals totals);

 private:
  // A sample of a light.
  struct Aim {
    uint32_t sample, group;
    Vec3 direction;
  };
  using Runs = std::span<const TexelRun>;

  void DrawPairs(uint32_t seed, Draw draw, std::vector<Vec2>& pairs) const;
  void Start(const GatherWork& work, Runs runs);
  void AimAtLights(uint32_t seed);
  void AddUp(Runs runs, GatherTotals totals) const;
  void AddLayers(Runs runs);
  float Occlusion(Ray ray, const Hit& hit);

  HostRays& rays_;
  const Lights& lights_;
  const Mapping& mapping_;
  LayerSums* layers_;
  PathBatch paths_;
  ShadowBatch<HostRays> shadows_;
  std::vector<Aim> aims_;

  // For each sample of the batch.
  std::vector<uint32_t> indices_;
  std::vector<Vec2> squares_, jitters_, picks_;
  std::vector<Vec3> directions_;      // About +Z.
  std::vector<ShadingPoint> points_;  // Only if lights are sampled.
  std::vector<LightTree::Descent> descents_;
  std::vector<Bounce> bounces_;
  std::vector<SampleLight> found_;
};

}  // namespace bakefarm
