// How a Scheduler hands tasks out. task_endings.cc has how they come back.

#include "coordinator/schedule/scheduler.h"

#include <algorithm>

#include "common/monitor/log.h"

namespace bakefarm {
namespace {

constexpr size_t kMostCopies = 3;
constexpr double kSlowFactor = 3;
constexpr double kLeastSlowSeconds = 1;
constexpr int kLeasesUntilSlow = 6;  // For a task of a kind that has not been timed yet.
constexpr int kLeasesToAwaitABetterWorker = 3;
constexpr int kHeartbeatsPerLease = 5;
constexpr Duration kLongestBeat = std::chrono::seconds(2);  // A new coordinator waits for one to give work.
// A worker stays with its job until that is this far ahead of an equal one, as a change costs a scene load.
constexpr double kLoyaltySeconds = 2;

}  // namespace

Scheduler::Scheduler(TaskQueue& queue, Duration lease, Clock clock)
    : lease_(lease), clock_(std::move(clock)), backlog_(queue), roster_(lease) {}

JobNumber Scheduler::OpenJob(const std::atomic<int>& priority) {
  const std::scoped_lock lock(mutex_);
  // It starts level with its equals, or it would take every worker until it had caught up.
  double served = 0;
  for (const auto& [number, job] : jobs_) {
    if (*job.priority == priority) served = std::max(served, job.seconds_served);
  }
  jobs_[++last_number_] = {.priority = &priority, .seconds_served = served};
  return last_number_;
}

void Scheduler::Enqueue(JobNumber job, TaskRequest request, OnEnd on_end) {
  const std::scoped_lock lock(mutex_);
  JobState& state = jobs_.at(job);
  if (state.error) return on_end({.error = state.error});
  const Lane lane{job, request.tile};
  state.tasks[++last_number_] = {lane, std::make_shared<TaskRequest>(std::move(request)), std::move(on_end)};
  job_of_task_[last_number_] = job;
  backlog_.Add(lane, last_number_);
  on_work_();
}

void Scheduler::CloseJob(JobNumber job) {
  const std::scoped_lock lock(mutex_);
  EndAllTasks(job, nullptr);
  jobs_.erase(job);
}

void Scheduler::EndAllTasks(JobNumber number, const std::exception_ptr& error) {
  JobState& job = jobs_.at(number);
  for (auto& [task_number, task] : job.tasks) {
    Release(task_number, [](const Hold&) { return true; });
    job_of_task_.erase(task_number);
    if (error) task.on_end({.error = error});
  }
  job = {.priority = job.priority, .error = error};
  backlog_.Drop(number);
}

Scheduler::Task* Scheduler::TaskAt(TaskNumber number) {
  const auto found = job_of_task_.find(number);
  return found == job_of_task_.end() ? nullptr : &jobs_.at(found->second).tasks.at(number);
}

// By priority, then so that equal jobs hold equally many workers, then equally much of their time.
std::vector<JobNumber> Scheduler::JobsInTurn(const WorkerRecord& worker) const {
  std::vector<std::tuple<int, size_t, double, JobNumber>> ranks;
  for (const auto& [number, job] : jobs_) {
    const bool loyal = !worker.familiar.empty() && worker.familiar[0].job == number;
    ranks.emplace_back(-*job.priority, job.held.size(), job.seconds_served - (loyal ? kLoyaltySeconds : 0),
                       number);
  }
  std::ranges::sort(ranks);
  std::vector<JobNumber> order(ranks.size());
  std::ranges::transform(ranks, order.begin(), [](const auto& rank) { return std::get<3>(rank); });
  return order;
}

// A task that has failed waits for the most trustworthy worker there is, so that a few broken machines
// cannot use up its tries.
bool Scheduler::Suits(const Task& task, const WorkerRecord& worker, Time now) const {
  const auto holds_it = [&](const WorkerRecord& candidate) {
    return std::ranges::any_of(task.holds,
                               [&](const Hold& hold) { return hold.worker == candidate.facts.id(); });
  };
  if (holds_it(worker)) return false;
  const auto doubt = [&](const WorkerRecord& candidate) {
    return 2 * std::ranges::count(task.failed_on, candidate.facts.id()) + (candidate.succeeded_last ? 0 : 1);
  };
  if (task.failed_on.empty() || doubt(worker) == 0) return true;
  if (!task.holds.empty()) return false;
  return now - task.failed_at > kLeasesToAwaitABetterWorker * lease_ ||
         std::ranges::none_of(roster_.All(), [&](const auto& other) {
           return roster_.IsAvailable(other.second, now) && doubt(other.second) < doubt(worker);
         });
}

std::optional<Scheduler::Grant> Scheduler::Lease(const std::string& worker, uint32_t thread) {
  const std::scoped_lock lock(mutex_);
  const Time now = clock_();
  if (roster_.Find(worker) == nullptr) return std::nullopt;
  WorkerRecord& record = *roster_.Find(worker);
  if (const auto unreceived = record.task_of_thread.find(thread); unreceived != record.task_of_thread.end()) {
    Release(unreceived->second,
            [&](const Hold& hold) { return hold.worker == worker && hold.thread == thread; });
  }
  if (!roster_.IsAvailable(record, now)) return std::nullopt;

  for (const JobNumber job_number : JobsInTurn(record)) {
    JobState& job = jobs_.at(job_number);
    const auto again =
        std::ranges::find_if(job.again, [&](TaskNumber n) { return Suits(job.tasks.at(n), record, now); });
    const std::optional<TaskNumber> number =
        again != job.again.end() ? *again : backlog_.Claim(job_number, record.familiar, worker);
    if (!number) continue;
    Task& task = job.tasks.at(*number);
    if (job.again.erase(*number) > 0) backlog_.Renew(task.lane, *number, worker);
    counts_.backups += task.holds.empty() ? 0 : 1;
    task.holds.push_back({worker, thread, ++task.epoch, now});
    job.held.insert(*number);
    record.NoteLease(thread, *number, task.lane);
    Grant grant{.request = task.request};
    grant.id.set_scheduler(id_);
    grant.id.set_task(*number);
    grant.id.set_epoch(task.epoch);
    return grant;
  }
  return std::nullopt;
}

size_t Scheduler::Release(TaskNumber number, const std::function<bool(const Hold&)>& matches) {
  Task* task = TaskAt(number);
  if (task == nullptr) return 0;
  JobState& job = jobs_.at(task->lane.job);
  const size_t released = std::erase_if(task->holds, [&](const Hold& hold) {
    if (!matches(hold)) return false;
    job.seconds_served += Seconds(clock_() - hold.since);
    if (WorkerRecord* record = roster_.Find(hold.worker)) record->task_of_thread.erase(hold.thread);
    return true;
  });
  if (released > 0 && task->holds.empty()) {
    job.held.erase(number);
    job.again.insert(number);
  }
  return released;
}

std::shared_ptr<const TaskRequest> Scheduler::Find(const pb::LeaseId& lease) {
  const std::scoped_lock lock(mutex_);
  const Task* task = TaskOf(lease);
  return task == nullptr || task->epoch == 0 ? nullptr : task->request;
}

pb::HeartbeatResponse Scheduler::Heartbeat(const pb::HeartbeatRequest& request) {
  const std::scoped_lock lock(mutex_);
  const std::string& worker = request.worker().id();
  if (const WorkerRecord* known = roster_.Find(worker);
      known == nullptr || !roster_.IsAvailable(*known, clock_())) {
    on_work_();
  }
  WorkerRecord& record = roster_.Meet(worker, clock_());
  if (record.facts.threads() == 0 && request.drained()) record.SetDrained(true);
  record.facts.set_host(request.host());
  record.facts.set_version(request.worker().version());
  record.facts.set_threads(request.threads());
  record.facts.set_memory_bytes(request.memory_bytes());
  for (const pb::LeaseId& lease : request.leases()) {
    const Task* task = TaskOf(lease);
    if (task != nullptr && std::ranges::count(task->holds, lease.epoch(), &Hold::epoch) > 0) {
      backlog_.Renew(task->lane, lease.task(), worker);
    }
  }
  pb::HeartbeatResponse response;
  response.set_drained(record.drained);
  response.set_next_in_ms(Milliseconds(std::min(lease_ / kHeartbeatsPerLease, kLongestBeat)));
  if (request.leaving()) {
    for (const auto& [thread, task] : std::map(record.task_of_thread)) {
      Release(task, [&](const Hold& hold) { return hold.worker == worker; });
    }
    roster_.Forget(worker);
    Log(Level::kInfo, "worker left", {{"worker", worker}});
    on_work_();
  }
  return response;
}

void Scheduler::PlanBackups(JobState& job, Time now) {
  for (const TaskNumber number : job.held) {
    const Task& task = job.tasks.at(number);
    const auto typical = job.typical_seconds.find(task.request->task.kind_case());
    const double slow = typical == job.typical_seconds.end()
                            ? kLeasesUntilSlow * Seconds(lease_)
                            : std::max(kLeastSlowSeconds, kSlowFactor * typical->second);
    if (task.holds.size() < kMostCopies && Seconds(now - task.holds.back().since) > slow) {
      job.again.insert(number);
    }
  }
}

void Scheduler::Tick() {
  const std::scoped_lock lock(mutex_);
  const Time now = clock_();
  for (const TaskNumber number : backlog_.Overdue(lease_)) Expire(number);
  for (auto& [number, job] : jobs_) {
    if (!backlog_.HasWaiting(number)) PlanBackups(job, now);
  }
  roster_.ForgetTheLongSilent(now);
}

bool Scheduler::HasWork() {
  const std::scoped_lock lock(mutex_);
  return (backlog_.Waiting() > 0 && !backlog_.IsBroken()) ||
         std::ranges::any_of(jobs_, [](const auto& job) { return !job.second.again.empty(); });
}

void Scheduler::Watch(OnWork on_work) {
  const std::scoped_lock lock(mutex_);
  on_work_ = std::move(on_work);
}

SchedulerCounts Scheduler::Counts() {
  const std::scoped_lock lock(mutex_);
  const Time now = clock_();
  SchedulerCounts counts = counts_;
  for (const auto& [number, job] : jobs_) counts.running += job.held.size();
  counts.waiting = job_of_task_.size() - counts.running;
  counts.queue_available = !backlog_.IsBroken();
  for (const auto& [id, worker] : roster_.All()) {
    ++counts.workers[worker.State(now, lease_)];
    counts.threads += roster_.IsAvailable(worker, now) ? worker.facts.threads() : 0;
    counts.rays_per_second += worker.RaysPerSecond(now);
  }
  return counts;
}

v1::ListWorkersResponse Scheduler::ListWorkers(const v1::ListWorkersRequest& request) {
  const std::scoped_lock lock(mutex_);
  return roster_.List(request, clock_());
}

void Scheduler::ForgetWorkers() {
  const std::scoped_lock lock(mutex_);
  roster_ = Roster(lease_);
}

v1::ListWorkersResponse Scheduler::DrainWorkers(const v1::DrainWorkerRequest& request) {
  const std::scoped_lock lock(mutex_);
  on_work_();
  return roster_.Drain(request, clock_());
}

}  // namespace bakefarm
