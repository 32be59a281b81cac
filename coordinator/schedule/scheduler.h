#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "coordinator/schedule/roster.h"
#include "coordinator/schedule/task_request.h"
#include "proto/worker_api.pb.h"

namespace bakefarm {

inline constexpr Duration kDefaultLease = std::chrono::seconds(10);

// How a task ended: with a result that has passed its checks, or with the error that ends its job.
struct TaskEnd {
  Blob result;
  uint64_t rays = 0;
  std::exception_ptr error;
};

struct SchedulerCounts {
  uint64_t tasks_done = 0, tasks_failed = 0, leases_expired = 0, backups = 0, rays = 0;
  uint64_t waiting = 0, running = 0, threads = 0;
  double rays_per_second = 0;
  std::map<v1::Worker::State, uint32_t> workers;
  bool queue_available = true;
};

// Decides which worker gets which task, and sees that each task ends exactly once, whatever the workers and
// the queue do. It has no thread of its own, and waits for nothing but its queue.
class Scheduler {
 public:
  // Called under the scheduler's lock, so these must not call it.
  using OnEnd = std::function<void(const TaskEnd&)>;
  using OnWork = std::function<void()>;

  struct Grant {
    pb::LeaseId id;
    std::shared_ptr<const TaskRequest> request;
  };

  explicit Scheduler(TaskQueue& queue, Duration lease = kDefaultLease, Clock clock = Now);

  // `priority` may change at any time, and must last until the job is closed.
  JobNumber OpenJob(const std::atomic<int>& priority);
  void Enqueue(JobNumber job, TaskRequest request, OnEnd on_end);
  // None of its callbacks runs after this returns.
  void CloseJob(JobNumber job);

  // Only for a worker whose heartbeats are arriving: one that froze may have left calls waiting.
  std::optional<Grant> Lease(const std::string& worker, uint32_t thread);
  // A result counts whichever lease it came from, as tasks are pure. A failure counts only from a live one.
  void Complete(const std::string& worker, const pb::Outcome& outcome);
  pb::HeartbeatResponse Heartbeat(const pb::HeartbeatRequest& request);
  // Null once the task is over.
  std::shared_ptr<const TaskRequest> Find(const pb::LeaseId& lease);

  // Expires leases and plans backups. Call it a few times a second.
  void Tick();
  // Whether Lease() may have something for some worker. `on_work` is told when that may have become true.
  bool HasWork();
  void Watch(OnWork on_work);

  // What it knows of them goes stale while another coordinator leads.
  void ForgetWorkers();

  SchedulerCounts Counts();
  v1::ListWorkersResponse ListWorkers(const v1::ListWorkersRequest& request);
  v1::ListWorkersResponse DrainWorkers(const v1::DrainWorkerRequest& request);

 private:
  struct Hold {
    std::string worker;
    uint32_t thread;
    uint32_t epoch;
    Time since;
  };
  struct Task {
    Lane lane;
    std::shared_ptr<const TaskRequest> request;
    OnEnd on_end;
    std::vector<Hold> holds;
    uint32_t epoch = 0;
    std::vector<std::string> failed_on;
    Time failed_at;
    int expiries = 0;
  };
  struct JobState {
    const std::atomic<int>* priority = nullptr;
    std::map<TaskNumber, Task> tasks;
    std::set<TaskNumber> held;
    std::set<TaskNumber> again;  // Claimed already, and in want of another worker.
    double seconds_served = 0;
    std::map<pb::Task::KindCase, double> typical_seconds;
    std::exception_ptr error;
  };

  Task* TaskAt(TaskNumber number);
  Task* TaskOf(const pb::LeaseId& lease) { return lease.scheduler() == id_ ? TaskAt(lease.task()) : nullptr; }
  std::vector<JobNumber> JobsInTurn(const WorkerRecord& worker) const;
  bool Suits(const Task& task, const WorkerRecord& worker, Time now) const;
  // Ends the holds that match. If none is left, the task wants a worker again.
  size_t Release(TaskNumber number, const std::function<bool(const Hold&)>& matches);
  void Succeed(TaskNumber number, const std::string& worker, const TaskEnd& end);
  void Fail(const pb::LeaseId& lease, const std::string& worker, const std::string& cause);
  void Expire(TaskNumber number);
  void PlanBackups(JobState& job, Time now);
  void EndAllTasks(JobNumber number, const std::exception_ptr& error);

  const std::string id_ = RandomHex(16);
  const Duration lease_;
  const Clock clock_;
  std::mutex mutex_;
  OnWork on_work_ = [] {};
  Backlog backlog_;
  Roster roster_;
  std::map<JobNumber, JobState> jobs_;
  std::unordered_map<TaskNumber, JobNumber> job_of_task_;
  uint64_t last_number_ = 0;  // Of jobs and tasks alike.
  SchedulerCounts counts_;
};

}  // namespace bakefarm
