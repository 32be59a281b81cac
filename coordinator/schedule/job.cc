#include "coordinator/schedule/job.h"

#include "common/errors.h"
#include "common/version.h"

namespace bakefarm {

Job::Job(Scheduler& scheduler, std::shared_ptr<Checkpoint> checkpoint, JobControls& controls)
    : scheduler_(scheduler),
      checkpoint_(std::move(checkpoint)),
      controls_(controls),
      number_(new JobNumber(scheduler.OpenJob(controls.priority)), [&scheduler](const JobNumber* number) {
        scheduler.CloseJob(*std::unique_ptr<const JobNumber>(number));
      }) {}

Job::Job(const Job& whole, std::shared_ptr<Checkpoint> checkpoint, Part part)
    : scheduler_(whole.scheduler_),
      checkpoint_(std::move(checkpoint)),
      controls_(whole.controls_),
      number_(whole.number_),
      part_(std::move(part)) {}

void Job::BeginStage(const std::string& name, double end_fraction, size_t tasks) {
  if (!part_) return controls_.progress.BeginStage(name, end_fraction, tasks);
  controls_.progress.Advance(part_->share * std::max(0.0, end_fraction - part_done_));
  part_done_ = std::max(part_done_, end_fraction);
}

void Job::ThrowIfOver() const {
  if (controls_.stop.stop_requested() || (part_ && part_->abandoned.stop_requested())) throw Cancelled();
  checkpoint_->ThrowIfSaveFailed();
}

Ticket Job::Submit(TaskRequest request) {
  ThrowIfOver();
  const Digest key = DigestOf(fmt::format("{}:{}", kTaskRevision, request.task.SerializeAsString()));
  if (part_) request.tile = part_->tile;
  const uint32_t tile = request.tile;
  const auto promise = std::make_shared<std::promise<Blob>>();
  Ticket ticket = promise->get_future();
  Progress& progress = controls_.progress;
  progress.BeginTask(tile);
  if (std::optional<Blob> stored = checkpoint_->Find(key)) {
    progress.EndTask(tile, true, 0);
    promise->set_value(std::move(*stored));
    return ticket;
  }
  scheduler_.Enqueue(*number_, std::move(request),
                     [&progress, checkpoint = checkpoint_, key, tile, promise](const TaskEnd& end) {
                       if (end.error) return promise->set_exception(end.error);
                       checkpoint->Add(key, end.result);
                       progress.EndTask(tile, false, end.rays);
                       promise->set_value(end.result);
                     });
  return ticket;
}

Blob Job::Await(Ticket& ticket) const {
  constexpr auto kStopPoll = std::chrono::milliseconds(50);
  ThrowIfOver();
  while (ticket.wait_for(kStopPoll) != std::future_status::ready) ThrowIfOver();
  return ticket.get();
}

}  // namespace bakefarm
