#pragma once

#include "common/atlas/layer_samples.h"
#include "common/probes/probe_transfer.h"
#include "worker/probes/probe_light.h"

namespace bakefarm {

// Traces probes that have settled, keeping apart each light group and each harmonic of the sky.
// `layer_cache` has an entry for each page, which may be null.
ProbeTransfer TraceTransfer(const TracedScene& scene, const Mapping& mapping, const ProbeBatch& batch,
                            uint32_t groups, std::span<const LayerCache* const> layer_cache,
                            uint64_t& rays_traced);

}  // namespace bakefarm
