#pragma once

#include <span>
#include <vector>

#include "common/math/box.h"
#include "common/settings/settings.h"
#include "coordinator/import/file_source.h"

namespace bakefarm {

// The points of the setting probe_positions, if it is given. Throws InputError.
std::vector<DVec3> LoadProbePositions(FileSource& files, const Settings& settings);

// For each tile, the points within its bounds. A point that is in none goes to the nearest.
std::vector<std::vector<DVec3>> ShareOut(std::span<const DVec3> points, std::span<const DBox> tile_bounds);

}  // namespace bakefarm
