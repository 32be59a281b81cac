#include "coordinator/schedule/job.h"

#include "common/errors.h"
#include "common/version.h"

namespace bakefarm {

void Job::ThrowIfOver() const {
  if (controls_.stop.stop_requested()) throw Cancelled();
  checkpoint_.ThrowIfSaveFailed();
}

Ticket Job::Submit(TaskRequest request) {
  ThrowIfOver();
  const Digest key = DigestOf(fmt::format("{}:{}", kTaskRevision, request.task.SerializeAsString()));
  const uint32_t tile = request.tile;
  const auto promise = std::make_shared<std::promise<Blob>>();
  Ticket ticket = promise->get_future();
  controls_.progress.BeginTask(tile);
  if (std::optional<Blob> stored = checkpoint_.Find(key)) {
    controls_.progress.EndTask(tile, true, 0);
    promise->set_value(std::move(*stored));
    return ticket;
  }
  scheduler_.Enqueue(number_, std::move(request), [this, key, tile, promise](const TaskEnd& end) {
    if (end.error) return promise->set_exception(end.error);
    checkpoint_.Add(key, end.result);
    controls_.progress.EndTask(tile, false, end.rays);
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
