#pragma once

#include <cstdint>
#include <vector>

#include "common/atlas/seams.h"
#include "worker/geometry/mapping.h"
#include "worker/trace/traced_scene.h"

namespace bakefarm {

// Points along the edges where a smooth surface continues on another chart, of any mesh, with no wall
// on the join. A seam between two tiles belongs to the one with the lower number.
std::vector<SeamPoint> FindSeams(const TracedScene& scene, const Mapping& mapping, uint32_t tile,
                                 uint64_t& rays_traced);

// Changes the texels as little as it can, relative to their brightness, to make the seams' sides agree.
std::vector<Rgb> Stitch(SeamSystem system);

}  // namespace bakefarm
