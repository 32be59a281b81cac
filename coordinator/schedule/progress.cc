#include "coordinator/schedule/progress.h"

#include <algorithm>
#include <utility>

namespace bakefarm {

v1::Progress::Stage Total(const v1::Progress& progress) {
  v1::Progress::Stage total;
  for (const v1::Progress::Stage& stage : progress.stages()) {
    total.set_seconds(total.seconds() + stage.seconds());
    total.set_rays(total.rays() + stage.rays());
  }
  return total;
}

void Progress::SetTiles(std::span<const Int3> cells) {
  const std::scoped_lock lock(mutex_);
  for (const Int3 cell : cells) {
    v1::Progress::Tile& tile = *now_.add_tiles();
    tile.set_x(cell.x);
    tile.set_y(cell.y);
    tile.set_z(cell.z);
  }
}

void Progress::BeginStage(const std::string& name, double end_fraction, size_t steps) {
  const std::scoped_lock lock(mutex_);
  UpdateClock();
  now_.add_stages()->set_name(name);
  now_.set_fraction(end_fraction_);
  end_fraction_ = std::max(end_fraction, end_fraction_);
  stage_fraction_ = end_fraction_ - now_.fraction();
  step_ = steps == 0 ? 0 : stage_fraction_ / static_cast<double>(steps);
  for (v1::Progress::Tile& tile : *now_.mutable_tiles()) {
    tile.set_tasks(tile.tasks() - tile.tasks_done());
    tile.set_tasks_done(0);
  }
}

void Progress::Advance(double share, bool reused) {
  const std::scoped_lock lock(mutex_);
  const double step = std::min(share * stage_fraction_, end_fraction_ - now_.fraction());
  now_.set_fraction(now_.fraction() + step);
  if (reused) reused_fraction_ += step;
}

void Progress::BeginTask(uint32_t tile) {
  const std::scoped_lock lock(mutex_);
  if (std::cmp_greater_equal(tile, now_.tiles_size())) return;
  v1::Progress::Tile& record = *now_.mutable_tiles(static_cast<int>(tile));
  record.set_tasks(record.tasks() + 1);
}

void Progress::EndTask(uint32_t tile, bool reused, uint64_t rays) {
  const std::scoped_lock lock(mutex_);
  const double step = std::min(step_, end_fraction_ - now_.fraction());
  now_.set_fraction(now_.fraction() + step);
  if (reused) {
    reused_fraction_ += step;
    now_.set_tasks_reused(now_.tasks_reused() + 1);
  } else {
    now_.set_tasks_computed(now_.tasks_computed() + 1);
  }
  if (now_.stages_size() > 0) {
    v1::Progress::Stage& stage = *now_.mutable_stages()->rbegin();
    stage.set_rays(stage.rays() + rays);
  }
  if (std::cmp_greater_equal(tile, now_.tiles_size())) return;
  v1::Progress::Tile& record = *now_.mutable_tiles(static_cast<int>(tile));
  record.set_tasks_done(record.tasks_done() + 1);
}

void Progress::SetNoise(double noise) {
  const std::scoped_lock lock(mutex_);
  now_.set_noise(noise);
}

void Progress::SetReport(const v1::Report& report) {
  const std::scoped_lock lock(mutex_);
  report_ = report;
}

v1::Progress Progress::Snapshot() {
  constexpr double kLeastToJudgeBy = 0.1;
  const std::scoped_lock lock(mutex_);
  UpdateClock();
  if (const double computed = now_.fraction() - reused_fraction_; computed > kLeastToJudgeBy) {
    now_.set_seconds_left(Total(now_).seconds() * (1 - now_.fraction()) / computed);
  }
  return now_;
}

v1::Report Progress::Report() {
  const std::scoped_lock lock(mutex_);
  return report_;
}

void Progress::UpdateClock() {
  const Time before = std::exchange(updated_, Now());
  if (now_.stages_size() == 0) return;
  v1::Progress::Stage& stage = *now_.mutable_stages()->rbegin();
  stage.set_seconds(stage.seconds() + Seconds(updated_ - before));
}

}  // namespace bakefarm
