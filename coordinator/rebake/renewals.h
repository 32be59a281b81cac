#pragma once

#include "coordinator/stages/assignment.h"
#include "coordinator/stages/bake_context.h"
#include "coordinator/stages/bake_state.h"

namespace bakefarm {

// The texels that have drifted too far, and all those of some instances. In order of instance.
std::vector<Renewal> FindRenewals(const BakeState& state, const std::vector<bool>& wholly);
void ClearDrift(std::span<const Renewal> renewals, BakeState& state);

std::vector<uint32_t> InstancesOf(std::span<const Renewal> renewals);
// In its sheets.
double TexelsOfInstance(const WorldAtlas& atlas, uint32_t instance);
// Of all the texels in sheets.
double ShareOf(std::span<const Renewal> renewals, const WorldAtlas& atlas);

// One for each region.
std::vector<Assignment> AssignEverything(const BakeContext& bake);
// `tiles` are those whose probes and vertex light are out of date.
std::vector<Assignment> Assign(const BakeContext& bake, const WorldAtlas& atlas,
                               std::span<const Renewal> renewals, const std::set<uint32_t>& tiles);

}  // namespace bakefarm
