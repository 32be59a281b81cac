#pragma once

#include <span>

#include "common/probes/probe_tasks.h"
#include "worker/geometry/world.h"

namespace bakefarm {

// proto/tasks.proto gives the meaning of these.
struct LatticeRequest {
  uint32_t tile = 0;
  std::span<const uint32_t> instances;
  std::vector<DVec3> given;
  float spacing_m = 0;
  float texel_size_m = 0;
};

// Lays a lattice over the air around a tile's instances, and finds the cells that hold surfaces.
ProbeSurvey SurveyLattice(const World& world, const LatticeRequest& request);

}  // namespace bakefarm
