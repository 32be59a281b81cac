#pragma once

#include "common/probes/probe_transfer.h"
#include "common/probes/probe_volume.h"
#include "coordinator/stages/tile_work.h"

namespace bakefarm {

// Places and lights the probes of one tile, and finds which of them each part of its air can see.
ProbeVolume BakeProbes(const TileWork& work);

// What relights those probes.
ProbeTransfer BakeTransfer(const TileWork& work, const ProbeVolume& volume);

}  // namespace bakefarm
