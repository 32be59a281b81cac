#pragma once

#include <mutex>
#include <span>
#include <string>

#include "common/math/vec.h"
#include "common/time.h"
#include "proto/report.pb.h"

namespace bakefarm {

// The time and rays of all stages together.
v1::Progress::Stage Total(const v1::Progress& progress);

// How far a bake has come, and what it has found. The bake writes it, and any thread may read it.
class Progress {
 public:
  void SetTiles(std::span<const Int3> cells);
  // The stage takes the bake to `end_fraction`, in `steps` equal steps.
  void BeginStage(const std::string& name, double end_fraction, size_t steps);
  // For a stage with no steps. `share` is of the whole stage.
  void Advance(double share, bool reused = false);
  // `tile` may be none.
  void BeginTask(uint32_t tile);
  void EndTask(uint32_t tile, bool reused, uint64_t rays);
  void SetNoise(double noise);
  void SetReport(const v1::Report& report);

  v1::Progress Snapshot();
  v1::Report Report();

 private:
  void UpdateClock();

  std::mutex mutex_;
  v1::Progress now_;
  v1::Report report_;
  double end_fraction_ = 0;
  double stage_fraction_ = 0;
  double step_ = 0;
  double reused_fraction_ = 0;
  Time updated_;
};

}  // namespace bakefarm
