#pragma once

// The images that a page holds beside its light. docs/layers.md describes the files that are made of them.

#include <cstdint>
#include <vector>

#include "common/math/sh.h"

namespace bakefarm {

// Consecutive layers.
struct LayerRange {
  uint32_t first = 0, count = 0;

  uint32_t End() const { return first + count; }
  bool Contains(size_t layer) const { return layer >= first && layer < End(); }
  explicit operator bool() const { return count > 0; }
};

// Layers that are mended and stitched alike, in step with one of them that is never negative.
struct LayerFamily {
  enum class Kind : uint8_t {
    kOfLight,  // The lightmap itself leads.
    kLight,    // The first leads, and must not leak through walls.
    kMask,     // Likewise, but it is a share.
    kShape,    // The first leads, and tells of geometry, not of light.
  };

  Kind kind;
  LayerRange layers;
};

// Which layers a bake makes, and in what order. It is the same for the whole world.
struct LayerPlan {
  uint32_t directional = 0, sh = 0, shadowmask = 0;  // Each is 1 or 0.
  uint32_t mask_channels = 0;                        // That some lamp has.
  uint32_t groups = 0;                               // 0 without the prt output.
  float ao_distance_m = 0;                           // 0 without the ao output.

  friend bool operator==(const LayerPlan&, const LayerPlan&) = default;

  // The integral of radiance / pi over the hemisphere; then of that times the x, y and z of the part of its
  // direction that lies along the surface.
  LayerRange Directions() const { return {0, directional + sh > 0 ? 4U : 0U}; }
  // The open share of the hemisphere, and the integral of the open directions. Both are cosine-weighted.
  LayerRange Occlusion() const { return {Directions().End(), ao_distance_m > 0 ? 2U : 0U}; }
  // The light under a sky that is each spherical harmonic, and the part of that which has bounced.
  LayerRange Sky() const { return {Occlusion().End(), groups > 0 ? uint32_t{kShCount} : 0U}; }
  LayerRange Bounce() const { return {Sky().End(), Sky().count}; }
  LayerRange Groups() const { return {Bounce().End(), groups}; }
  // Those above take random samples. The survey alone makes the rest.
  uint32_t SampledCount() const { return Groups().End(); }
  LayerRange Masks() const { return {Groups().End(), mask_channels}; }
  LayerRange Normal() const { return {Masks().End(), Directions() ? 1U : 0U}; }
  uint32_t Count() const { return Normal().End(); }

  // What passes hand on: the sampled layers, and then the bounced part of each group.
  LayerRange BouncedGroups() const { return {SampledCount(), groups}; }
  // For each texel, the bounce cache holds the sky's layers and then the groups'.
  uint32_t CachedCount() const { return Sky().count + groups; }

  std::vector<LayerFamily> Families() const {
    using enum LayerFamily::Kind;
    std::vector<LayerFamily> all = {{kOfLight, Directions()},
                                    {kOfLight, Normal()},
                                    {kShape, Occlusion()},
                                    {kLight, Sky()},
                                    {kLight, Bounce()}};
    for (uint32_t i = 0; i < groups; ++i) all.push_back({kLight, {Groups().first + i, 1}});
    for (uint32_t i = 0; i < mask_channels; ++i) all.push_back({kMask, {Masks().first + i, 1}});
    std::erase_if(all, [](const LayerFamily& family) { return !family.layers; });
    return all;
  }
};

}  // namespace bakefarm
