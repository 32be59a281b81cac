#pragma once

#include <cstdint>
#include <filesystem>
#include <stop_token>
#include <string>
#include <vector>

#include "common/settings.h"
#include "coordinator/schedule/progress.h"
#include "coordinator/schedule/scheduler.h"

namespace bakefarm {

struct BakeRequest {
  std::filesystem::path scene;
  std::filesystem::path output;
  Settings settings;
};

struct BakeReport {
  uint64_t instances = 0;
  uint64_t triangles = 0;
  uint64_t charts = 0;
  uint64_t buried_charts = 0;
  uint64_t pages = 0;
  uint64_t texels = 0;
  double texel_size_m = 0;
  double samples_per_texel = 0;
  std::vector<std::string> notes;
};

// Runs a bake from start to finish on a scheduler's workers, or resumes it. Throws InputError if the
// request is at fault, and Cancelled if it is stopped.
BakeReport Bake(const BakeRequest& request, Scheduler& scheduler, Progress& progress,
                const std::stop_token& stop);

}  // namespace bakefarm
