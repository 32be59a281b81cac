#pragma once

// Gathers a block's layers from the samples that gather its light.

#include <vector>

#include "common/atlas/layer_plan.h"
#include "worker/trace/path_parts.h"
#include "worker/trace/sample_plan.h"

namespace bakefarm {

// Light that one sample found from one direction.
struct Incoming {
  Rgb light;  // Irradiance / pi, as it counts in the lightmap.
  Vec3 direction;
};

// What incoming light adds to the layers of LayerPlan::Directions(). Undoing the cosine would make fireflies
// of grazing bounces, so those take the mean factor of all that are as low.
inline std::array<Rgb, 4> DirectionLayers(const Incoming& incoming, Vec3 normal, bool is_bounce) {
  constexpr float kGrazing = 0.15F;
  const float cosine = Dot(incoming.direction, normal);
  const Rgb facing =
      incoming.light / (is_bounce && cosine < kGrazing ? kGrazing / 2 : std::max(cosine, 1e-6F));
  const Vec3 aside = incoming.direction - normal * cosine;
  return {facing, facing * aside.x, facing * aside.y, facing * aside.z};
}

class LayerSums {
 public:
  // `earlier` may be empty. `sums` has the counts of its samples, already weighted for this pass.
  LayerSums(const LayerPlan& plan, const std::vector<Grid<LayerSamples>>& earlier, const BlockSums& sums,
            std::span<const LayerCache* const> caches);

  const LayerPlan& Plan() const { return plan_; }

  // Samples are numbered within a batch. All their aimed light comes first, and then each one's bounce.
  // Returns the parts for their paths to fill in, or none if no layer needs them.
  std::span<PathParts> BeginBatch(size_t samples);
  void AddAimed(uint32_t sample, Vec3 normal, const Incoming& incoming, uint32_t group);
  // `incoming` is not yet weighted. `occlusion` is how far something near closes its direction.
  void AddBounce(uint32_t sample, uint32_t cell, Vec3 normal, const Incoming& incoming, float weight,
                 float occlusion);

  // `sums` now counts the new samples too.
  std::vector<Grid<LayerSamples>> Packed(const BlockSums& sums) const;

 private:
  struct alignas(16) Sum {
    Rgb values;
    float squares = 0;

    void Add(Rgb value) {
      values += value;
      squares += Dot(value, value) * (1.0F / 3);
    }
  };

  LayerPlan plan_;
  uint32_t width_, aimed_width_;
  std::vector<Sum> sums_;   // With those of one texel side by side.
  std::vector<Rgb> aimed_;  // For each sample: the directions, and then the groups.
  std::span<const LayerCache* const> caches_;
  std::vector<PathParts> parts_;
};

// Raises the counts where occlusion or sky transfer is noisier than the light, as they are where it is dark
// or even.
void PlanLayerSamples(const World& world, const Mapping& mapping, const LayerPlan& plan, const Survey& survey,
                      const BlockLight& earlier, const SampleGoal& goal, SampleCounts& counts, float& wanted);

// The layers that go with `light.cache`.
LayerCache MakeLayerCache(const LayerPlan& plan, const Survey& survey, const BlockLight& light,
                          int blur_radius);

}  // namespace bakefarm
