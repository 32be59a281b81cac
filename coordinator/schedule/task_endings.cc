// How a Scheduler's leases end: in a result, in a failure or in silence.

#include <algorithm>

#include "common/errors.h"
#include "coordinator/schedule/scheduler.h"

namespace bakefarm {
namespace {

constexpr size_t kMostFailures = 4;
constexpr size_t kMostFailuresBesideUntriedWorkers = 12;
constexpr int kMostExpiries = 8;  // Pre-emption is common, but not this often to one task.

std::string KindOf(const pb::Task& task) {
  const auto* field = pb::Task::descriptor()->FindFieldByNumber(task.kind_case());
  return field == nullptr ? "unknown" : std::string(field->name());
}

// Empty if there is none.
std::string FaultOfResult(const TaskRequest& request, const Blob& result, const Digest& checksum) {
  if (result.Id() != checksum) return "its result failed its checksum";
  try {
    return request.accepts(result) ? "" : "its result had the wrong size, or a number that is not finite";
  } catch (const std::exception& error) {
    return error.what();
  }
}

}  // namespace

void Scheduler::Complete(const std::string& worker, const pb::Outcome& outcome) {
  const pb::LeaseId& lease = outcome.lease();
  const std::shared_ptr<const TaskRequest> request = Find(lease);
  if (!request) return;
  // Checking takes far longer than scheduling, so it is done outside the lock.
  const TaskEnd end{Blob(outcome.result()), outcome.rays_traced()};
  const std::string fault =
      outcome.has_result() ? FaultOfResult(*request, end.result, outcome.result_digest()) : outcome.failure();

  const std::scoped_lock lock(mutex_);
  const Task* task = TaskOf(lease);
  if (task == nullptr) return;
  if (outcome.has_result() && fault.empty()) return Succeed(lease.task(), worker, end);
  if (outcome.has_input_error()) {
    return EndAllTasks(task->lane.job, std::make_exception_ptr(InputError("{}", outcome.input_error())));
  }
  const bool live = Release(lease.task(), [&](const Hold& hold) { return hold.epoch == lease.epoch(); }) > 0;
  if (live && !outcome.has_given_up()) Fail(lease, worker, fault);
  on_work_();
}

void Scheduler::Succeed(TaskNumber number, const std::string& worker, const TaskEnd& end) {
  const Time now = clock_();
  JobState& job = jobs_.at(job_of_task_.at(number));
  Task& task = job.tasks.at(number);
  if (const auto hold = std::ranges::find(task.holds, worker, &Hold::worker); hold != task.holds.end()) {
    const double seconds = Seconds(now - hold->since);
    double& typical = job.typical_seconds.try_emplace(task.request->task.kind_case(), seconds).first->second;
    typical = std::lerp(typical, seconds, 0.1);
  }
  Release(number, [](const Hold&) { return true; });
  for (const std::string& id : task.failed_on) {
    if (WorkerRecord* record = roster_.Find(id); record != nullptr && id != worker) record->NoteStrike(now);
  }
  if (WorkerRecord* record = roster_.Find(worker)) record->NoteSuccess(end.rays, now);
  ++counts_.tasks_done;
  counts_.rays += end.rays;
  backlog_.Finish(task.lane, number);
  task.on_end(end);
  job.again.erase(number);
  job.tasks.erase(number);
  job_of_task_.erase(number);
}

void Scheduler::Fail(const pb::LeaseId& lease, const std::string& worker, const std::string& cause) {
  Task& task = *TaskOf(lease);
  task.failed_on.push_back(worker);
  task.failed_at = clock_();
  if (WorkerRecord* record = roster_.Find(worker)) {
    record->NoteFault(cause);
    record->succeeded_last = false;
  }
  ++counts_.tasks_failed;
  if (task.failed_on.size() < kMostFailures) return;
  const std::set<std::string> workers(task.failed_on.begin(), task.failed_on.end());
  // A broken machine or two must not end a job while the sound ones are merely busy.
  const bool untried = std::ranges::any_of(roster_.All(), [&](const auto& other) {
    return !workers.contains(other.first) && roster_.IsAvailable(other.second, task.failed_at);
  });
  if (untried && workers.size() < kMostFailures &&
      task.failed_on.size() < kMostFailuresBesideUntriedWorkers) {
    return;
  }
  EndAllTasks(task.lane.job, std::make_exception_ptr(std::runtime_error(fmt::format(
                                 "a {} task failed {} times, on {} worker{}. The last, {}, gave: {}",
                                 KindOf(task.request->task), task.failed_on.size(), workers.size(),
                                 workers.size() == 1 ? "" : "s", worker, cause))));
}

void Scheduler::Expire(TaskNumber number) {
  Task* task = TaskAt(number);
  if (task == nullptr || task->holds.empty()) return;
  counts_.leases_expired += Release(number, [&](const Hold& hold) {
    if (WorkerRecord* record = roster_.Find(hold.worker)) record->NoteFault("its lease ran out");
    return true;
  });
  if (++task->expiries < kMostExpiries) return;
  EndAllTasks(
      task->lane.job,
      std::make_exception_ptr(std::runtime_error(fmt::format(
          "{} workers in turn went silent while they held one {} task. They may be running out of memory",
          kMostExpiries, KindOf(task->request->task)))));
}

}  // namespace bakefarm
