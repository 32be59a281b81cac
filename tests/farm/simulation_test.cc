// The real scheduler under seeded schedules of faults, in simulated time.

#include <gtest/gtest.h>

#include <deque>

#include "coordinator/schedule/memory_queue.h"
#include "tests/farm/fake_work.h"
#include "tests/support/scratch.h"

namespace bakefarm {
namespace {

using namespace std::chrono_literals;

// Like Redis, it may be down, may act and then lose its reply, and may come back empty.
class UnreliableQueue final : public TaskQueue {
 public:
  explicit UnreliableQueue(const Clock& clock) : clock_(clock), queue_(clock) {}

  void LoseEverything() { queue_ = MemoryQueue(clock_); }

  void Reset(const std::string& lane) override { Up().Reset(lane); }
  void Delete(const std::string& lane) override { Up().Delete(lane); }
  void Push(const std::string& lane, TaskNumber task) override { Up().Push(lane, task); }
  std::optional<TaskNumber> Claim(const std::string& lane, const std::string& worker) override {
    return Delivered(Up().Claim(lane, worker));
  }
  void Renew(const std::string& lane, TaskNumber task, const std::string& worker) override {
    Up().Renew(lane, task, worker);
  }
  std::vector<TaskNumber> Reclaim(const std::string& lane, Duration idle) override {
    return Delivered(Up().Reclaim(lane, idle));
  }
  void Finish(const std::string& lane, TaskNumber task) override { Up().Finish(lane, task); }

  Time down_until;
  bool loses_next_reply = false;

 private:
  MemoryQueue& Up() {
    if (clock_() < down_until) throw QueueError("down");
    return queue_;
  }
  template <typename Reply>
  Reply Delivered(Reply reply) {
    if (std::exchange(loses_next_reply, false)) throw QueueError("timed out");
    return reply;
  }

  Clock clock_;
  MemoryQueue queue_;
};

class Simulation {
 public:
  Simulation(uint32_t seed, SchedulerCounts& totals)
      : totals_(totals),
        random_(seed),
        loss_percent_(random_.Below(25)),
        fault_percent_(2 + random_.Below(30)) {
    for (int i = 1 + random_.Below(3); i > 0; --i) jobs_.emplace_back().priority = random_.Below(2);
    for (int i = 2 + random_.Below(4); i > 0; --i) workers_.push_back(NewWorker());
    workers_[0].broken = false;  // It is also never frozen or killed, so no task fails everywhere.
    StartCoordinator();
  }

  // Returns what went wrong, if anything.
  std::string Run() {
    for (const Time end = now_ + 1h; problem_.empty() && !Plan(); now_ += kStep) {
      if (now_ > end) return "it never ended";
      if (now_ < calm_from_ && Chance(fault_percent_)) InjectFault();
      for (SimulatedWorker& worker : workers_) Step(worker);
      while (!delayed_.empty() && Chance(10)) {
        scheduler_->Complete(delayed_.front().first, delayed_.front().second);
        delayed_.pop_front();
      }
      scheduler_->Tick();
    }
    const SchedulerCounts counts = Tally();
    if (problem_.empty() && counts.waiting + counts.running > 0) return "tasks are left over";
    return problem_;
  }

 private:
  static constexpr Duration kStep = 500ms;
  static constexpr uint32_t kPasses = 3;
  static constexpr uint32_t kBlocksPerPass = 16;

  struct SimulatedJob {
    std::atomic<int> priority;
    JobNumber number = 0;
    uint32_t planned = 0;
    std::set<uint32_t> merged;  // Outlives a coordinator, as a checkpoint does.
  };
  struct Thread {
    std::optional<Scheduler::Grant> grant;
    Time done;
  };
  struct SimulatedWorker {
    std::string id;
    bool broken = false;
    std::vector<Thread> threads;
    Time frozen_until, next_beat;
  };

  bool Chance(int percent) { return random_.Below(100) < percent; }
  bool IsLost() { return Chance(loss_percent_); }

  SimulatedWorker NewWorker() {
    return {"worker " + std::to_string(++workers_made_), Chance(15),
            std::vector<Thread>(1 + random_.Below(3))};
  }

  // The queue still holds the last one's tasks, under the numbers that this one will use.
  void StartCoordinator() {
    scheduler_ = std::make_unique<Scheduler>(queue_, 3s, clock_);
    for (SimulatedJob& job : jobs_) Open(job);
  }

  SchedulerCounts Tally() {
    SchedulerCounts counts = scheduler_->Counts();
    totals_.tasks_failed += counts.tasks_failed;
    totals_.leases_expired += counts.leases_expired;
    totals_.backups += counts.backups;
    return counts;
  }

  void Open(SimulatedJob& job) {
    job.number = scheduler_->OpenJob(job.priority);
    job.planned = 0;
  }

  // Submits each pass once the one before it is merged. Returns whether every job is done.
  bool Plan() {
    bool all_done = true;
    for (size_t i = 0; i < jobs_.size(); ++i) {
      SimulatedJob& job = jobs_[i];
      if (job.merged.size() == size_t{kPasses} * kBlocksPerPass) continue;
      all_done = false;
      if (job.merged.size() < job.planned) continue;
      for (const uint32_t end = job.planned + kBlocksPerPass; job.planned < end; ++job.planned) {
        Submit(job, 100 * i + job.planned);
      }
    }
    return all_done;
  }

  void Submit(SimulatedJob& job, uint32_t block) {
    if (job.merged.contains(block)) return;
    scheduler_->Enqueue(job.number, BlockTask(block, block % 3), [this, &job, block](const TaskEnd& end) {
      if (end.error) {
        problem_ = MessageOf(end.error);
      } else if (end.result.Bytes() != AnswerFor(block)) {
        problem_ = "a wrong result was merged";
      } else if (!job.merged.insert(block).second) {
        problem_ = "a block was merged twice";
      }
    });
  }

  void InjectFault() {
    SimulatedWorker& victim = workers_[1 + random_.Below(static_cast<int>(workers_.size()) - 1)];
    SimulatedJob& job = jobs_[random_.Below(static_cast<int>(jobs_.size()))];
    const std::vector<std::function<void()>> faults = {
        [&] { victim = NewWorker(); },
        [&] { victim.frozen_until = now_ + random_.Below(20) * 1s; },
        [&] {
          pb::HeartbeatRequest goodbye = HeartbeatOf(victim.id);
          goodbye.set_leaving(true);
          scheduler_->Heartbeat(goodbye);
          victim = NewWorker();
        },
        [&] { queue_.down_until = now_ + random_.Below(8) * 1s; },
        [&] { queue_.loses_next_reply = true; },
        [&] { queue_.LoseEverything(); },
        [&] { job.priority = random_.Below(3); },
        [&] {
          scheduler_->CloseJob(job.number);
          Open(job);
        },
        [&] {
          Tally();
          StartCoordinator();
        }};
    faults[random_.Below(static_cast<int>(faults.size()))]();
  }

  pb::Outcome Compute(const SimulatedWorker& worker, const Scheduler::Grant& grant) {
    if (!worker.broken) return SuccessOf(grant);
    if (Chance(33)) return FailureOf(grant);
    if (Chance(50)) return OutcomeOf(grant, "too short");
    pb::Outcome garbled = SuccessOf(grant);
    ++garbled.mutable_result()->front();
    return garbled;
  }

  void Step(SimulatedWorker& worker) {
    if (now_ < worker.frozen_until) return;
    std::vector<pb::LeaseId> leases;
    for (uint32_t number = 0; number < worker.threads.size(); ++number) {
      Thread& thread = worker.threads[number];
      if (now_ >= thread.done) Exchange(worker, number);
      if (thread.grant) leases.push_back(thread.grant->id);
    }
    if (now_ < worker.next_beat || IsLost()) return;
    scheduler_->Heartbeat(HeartbeatOf(worker.id, leases));
    worker.next_beat = now_ + 1s;
  }

  // As a real worker does, it keeps its outcome until a reply arrives.
  void Exchange(SimulatedWorker& worker, uint32_t number) {
    Thread& thread = worker.threads[number];
    if (thread.grant && IsLost()) {
      delayed_.emplace_back(worker.id, Compute(worker, *thread.grant));
      return;
    }
    if (thread.grant) scheduler_->Complete(worker.id, Compute(worker, *thread.grant));
    std::optional<Scheduler::Grant> grant = scheduler_->Lease(worker.id, number);
    if (IsLost()) return;
    thread.done = grant ? now_ + (Chance(5) ? 20s : random_.Below(3) * 1s) : now_;
    thread.grant = std::move(grant);
  }

  SchedulerCounts& totals_;
  Random random_;
  int loss_percent_, fault_percent_;
  Time now_ = Time() + 1h;
  Time calm_from_ = now_ + 2min;
  Clock clock_ = [this] { return now_; };
  UnreliableQueue queue_{clock_};
  std::deque<SimulatedJob> jobs_;
  std::unique_ptr<Scheduler> scheduler_;
  std::vector<SimulatedWorker> workers_;
  int workers_made_ = 0;
  std::deque<std::pair<std::string, pb::Outcome>> delayed_;  // Requests that arrive long after their retry.
  std::string problem_;
};

TEST(SchedulerSimulation, EachBlockIsMergedExactlyOnceInAThousandFaultSchedules) {
  SchedulerCounts totals;
  for (uint32_t seed = 0; seed < 1000; ++seed) {
    EXPECT_EQ(Simulation(seed, totals).Run(), "") << "seed " << seed;
  }
  // The faults did bite.
  EXPECT_GT(totals.tasks_failed, 500);
  EXPECT_GT(totals.leases_expired, 500);
  EXPECT_GT(totals.backups, 500);
}

}  // namespace
}  // namespace bakefarm
