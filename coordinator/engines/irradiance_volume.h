#pragma once

#include <string>

#include "common/probes/probe_volume.h"

namespace bakefarm::engines {

// One tile's probes on an even grid of ambient cubes, as Bevy's IrradianceVolume takes them.
struct IrradianceVolume {
  explicit IrradianceVolume(const ProbeVolume& probes);

  DBox bounds;
  float intensity = 1;  // Multiplies the texels.
  std::string ktx2;
};

}  // namespace bakefarm::engines
