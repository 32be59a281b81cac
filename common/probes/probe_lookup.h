#pragma once

// The reference lookup of docs/probes.md.

#include <filesystem>
#include <list>
#include <span>

#include "common/probes/probe_volume.h"

namespace bakefarm {

// The probes that light one point.
struct ProbeBlend {
  ProbeBlend(const ProbeVolume& volume, DVec3 point);

  // The weighted mean of `value(probe)`.
  template <typename Value>
  Rgb Mean(Value value) const {
    Rgb sum;
    for (uint32_t k = 0; k < kOctants; ++k) {
      if (weights[k] > 0) sum += value(*probes[k]) * weights[k];
    }
    return sum;
  }

  std::array<const Probe*, kOctants> probes{};
  std::array<float, kOctants> weights{};  // They sum to 1, or to 0 inside a solid.
  float cell_size_m = 0;
};

// The probes of a whole world. It holds only the tiles that were last asked about.
class ProbeField {
 public:
  // There must be at least one file. This and LightAt() throw InputError for one that is missing or damaged.
  explicit ProbeField(std::vector<std::filesystem::path> files);

  // Irradiance / pi, for a unit normal.
  Rgb LightAt(DVec3 point, Vec3 normal);

 private:
  const ProbeVolume& Load(size_t tile);

  std::vector<std::filesystem::path> files_;
  std::vector<ProbeGrid> grids_;
  std::list<std::pair<size_t, ProbeVolume>> held_;  // The latest first.
};

}  // namespace bakefarm
