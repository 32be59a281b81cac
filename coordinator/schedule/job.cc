#include "coordinator/schedule/job.h"

#include "common/errors.h"
#include "coordinator/schedule/task_request.h"
#include "proto/worker_api.pb.h"

namespace bakefarm {
namespace {

// Part of every task's key. Raise it when the same task would give a result that the old cannot stand in for.
constexpr std::string_view kTaskRevision = "1:";
constexpr auto kStopPoll = std::chrono::milliseconds(50);

std::exception_ptr ErrorOf(const pb::Outcome& outcome) {
  if (outcome.has_input_error()) return std::make_exception_ptr(InputError("{}", outcome.input_error()));
  return std::make_exception_ptr(std::runtime_error("a task failed: " + outcome.failure()));
}

}  // namespace

Ticket Job::Submit(TaskRequest request) {
  if (stop_.stop_requested()) throw Cancelled();
  const Digest key = DigestOf(std::string(kTaskRevision) + request.task.SerializeAsString());
  const auto promise = std::make_shared<std::promise<Blob>>();
  Ticket ticket = promise->get_future();
  if (std::optional<Blob> stored = checkpoint_.Find(key)) {
    progress_.CountTask(true, 0);
    promise->set_value(std::move(*stored));
    return ticket;
  }
  scheduler_.Enqueue(this, std::make_shared<TaskRequest>(std::move(request)),
                     [this, key, promise](pb::Outcome outcome) {
                       if (!outcome.has_result()) {
                         promise->set_exception(ErrorOf(outcome));
                         return;
                       }
                       Blob result(std::move(*outcome.mutable_result()));
                       checkpoint_.Add(key, result);
                       progress_.CountTask(false, outcome.rays_traced());
                       promise->set_value(std::move(result));
                     });
  return ticket;
}

Blob Job::Await(Ticket& ticket) const {
  while (!stop_.stop_requested()) {
    if (ticket.wait_for(kStopPoll) == std::future_status::ready) return ticket.get();
  }
  throw Cancelled();
}

}  // namespace bakefarm
