#include "worker/vertex/fit_vertices.h"

namespace bakefarm {

// A mass matrix is nearly diagonal whatever the mesh, so a few of Jacobi's steps solve it: each leaves at
// most 0.6 of the error.
std::vector<VertexValue> FitVertices(const VertexSystem& system) {
  constexpr int kSteps = 20;
  constexpr float kRelaxation = 1.6F;
  std::vector<float> lumped(system.vertex_count);
  for (size_t t = 0; t < system.triangles.size(); ++t) {
    for (int c = 0; c < 3; ++c) {
      const Vec3 row = system.moments.at(t).mass[c];
      lumped.at(system.triangles[t][c]) += Dot(Abs(row), Vec3::All(1));
    }
  }

  std::vector<VertexValue> values(system.vertex_count);
  for (int step = 0; step < kSteps; ++step) {
    std::vector<VertexValue> residuals(values.size());
    for (size_t t = 0; t < system.triangles.size(); ++t) {
      const Corners<uint32_t>& corners = system.triangles[t];
      for (int c = 0; c < 3; ++c) {
        VertexValue& residual = residuals[corners[c]];
        residual.AddScaled(system.moments[t].values[c], 1);
        for (int other = 0; other < 3; ++other) {
          residual.AddScaled(values[corners[other]], -system.moments[t].mass[c][other]);
        }
      }
    }
    for (size_t v = 0; v < values.size(); ++v) {
      if (lumped[v] > 1e-30F) values[v].AddScaled(residuals[v], (step == 0 ? 1 : kRelaxation) / lumped[v]);
    }
  }
  for (VertexValue& value : values) value.light = Max(value.light, {});
  return values;
}

}  // namespace bakefarm
