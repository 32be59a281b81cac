#pragma once

// The tasks that flatten one mesh, which is scaled so that a texel is 1 long.

#include "common/atlas/layout.h"
#include "common/scene/mesh.h"
#include "common/settings/settings.h"
#include "coordinator/schedule/job.h"

namespace bakefarm {

// Returns AuthoredLayout.
Ticket StartJudgingUvs(Job& job, const Settings& settings, const Mesh& mesh);

class Unwrapping {
 public:
  Unwrapping(Job& job, const Mesh& mesh, int max_chart_texels);

  Charts Await(Job& job) &&;

 private:
  size_t triangle_count_;
  std::vector<std::vector<uint32_t>> pieces_;
  std::vector<Ticket> tickets_;
};

}  // namespace bakefarm
