#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "common/atlas/layer_samples.h"
#include "common/math/sh.h"

namespace bakefarm {

// What a path finds, split for relighting: by light group, and by the direction in which it leaves for the
// sky. PathTracer::Follow() adds to it.
class PathParts {
 public:
  // `caches` has an entry for each page, which may be null, or is empty. Paths run on where there is none.
  explicit PathParts(uint32_t groups, std::span<const LayerCache* const> caches = {})
      : direct(groups), bounced(groups), caches_(caches) {}

  void Clear() {
    std::ranges::fill(direct, Rgb{});
    std::ranges::fill(bounced, Rgb{});
    sky_direct = sky_bounced = {};
  }

  HOST_DEVICE void AddLight(uint32_t group, Rgb light, bool is_direct) {
    (is_direct ? direct : bounced)[group] += light;
  }
  HOST_DEVICE void AddSky(Vec3 direction, Rgb throughput, bool is_direct) {
    AddToSh(is_direct ? sky_direct : sky_bounced, direction, throughput);
  }
  // False if the page has no cache.
  HOST_DEVICE bool AddCached(uint32_t page, Int2 texel, Rgb throughput) {
    if (page >= caches_.size() || caches_[page] == nullptr) return false;
    const RoughRgb* cached =
        &(*caches_[page])[{texel.x * static_cast<int>(kShCount + bounced.size()), texel.y}];
    for (Rgb& sum : sky_bounced) sum += throughput * (cached++)->Value();
    for (Rgb& sum : bounced) sum += throughput * (cached++)->Value();
    return true;
  }

  std::vector<Rgb> direct, bounced;  // For each group. They sum to the path's light.
  // The radiance that the path would bring from a sky that is each spherical harmonic.
  Sh<Rgb> sky_direct{}, sky_bounced{};

 private:
  std::span<const LayerCache* const> caches_;
};

}  // namespace bakefarm
