#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "common/math/sh.h"

namespace bakefarm {

// Light from one direction.
struct Beam {
  Vec3 direction{0, 1, 0};  // Toward the light.
  Rgb color;                // Irradiance / pi on a surface that faces it.
};

inline constexpr size_t kProbeBeams = 3;
using Beams = std::array<Beam, kProbeBeams>;

// All that arrives at a point.
struct Radiance {
  Sh<Rgb> spread{};
  std::vector<Beam> beams;  // From what was aimed at: lamps, suns, emitters and bright sky.
};

struct Probe {
  static constexpr uint32_t kBehind = 1;
  static constexpr uint32_t kAdded = 2;
  static constexpr uint32_t kBuried = 4;

  // Keeps the brightest beams apart, and damps the SH until it is nowhere negative.
  void SetLight(Radiance radiance);
  // Irradiance / pi.
  Rgb LightAt(Vec3 normal) const;
  bool IsSound() const;

  Vec3 position;
  uint32_t flags = 0;
  Sh<Rgb> whole{};
  Ahd ahd;
  Beams beams;
  Sh<Rgb> soft{};  // The whole, less the beams.
};

}  // namespace bakefarm
