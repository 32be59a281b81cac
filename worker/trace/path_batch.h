#pragma once

#include <array>
#include <span>
#include <vector>

#include "worker/rays/host_rays.h"
#include "worker/trace/shadow_batch.h"
#include "worker/trace/texel_samples.h"

namespace bakefarm {

// Does what PathTracer::Follow() does, for many paths at once and a vertex at a time. Their rays are then
// traced together, and those that meet the same fate are shaded together.
class PathBatch {
 public:
  PathBatch(HostRays& rays, const Lights& lights, const Mapping& mapping,
            std::span<const CacheBlock* const> cache)
      : rays_(rays), mapping_(mapping), tracer_(rays, lights, mapping, cache), shadows_(rays) {}

  // Path i starts with `bounces[i]` and Sobol point `indices[i]`, and fills in `found[i].path`. `parts` may
  // be empty.
  void Follow(std::span<const Bounce> bounces, uint32_t seed, std::span<const uint32_t> indices,
              std::span<PathParts> parts, std::span<SampleLight> found);

  // What the bounces met first.
  std::span<const Hit> FirstHits() const { return first_hits_; }

 private:
  struct Onward {
    Path path;
    Hit hit;
    uint32_t sample;
  };
  // A sample of a light.
  struct Aim {
    uint32_t sample, group;
  };

  void Trace(size_t count, auto bounce_at, std::vector<Hit>& hits);
  void Arrive(std::span<const Hit> hits, auto onward_at, std::span<SampleLight> found);
  void Leave(std::span<PathParts> parts, std::span<SampleLight> found);

  HostRays& rays_;
  const Mapping& mapping_;
  PathTracer<HostRays> tracer_;
  ShadowBatch<HostRays> shadows_;
  std::vector<Ray> queued_;
  std::vector<Hit> first_hits_, hits_;
  std::vector<uint32_t> misses_, backs_, fronts_;
  std::vector<const PackedRgb*> texels_;  // Of the fronts.
  std::vector<Onward> arrived_, leaving_;
  std::vector<Aim> aims_;
};

}  // namespace bakefarm
