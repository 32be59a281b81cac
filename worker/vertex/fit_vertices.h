#pragma once

#include "common/vertex/vertex_light.h"

namespace bakefarm {

// The values at the vertices whose interpolation is nearest to the samples (Kavan and others, 2011).
std::vector<VertexValue> FitVertices(const VertexSystem& system);

}  // namespace bakefarm
