// The rules of scheduling, each on its own, with an injected clock.

#include <deque>

#include "coordinator/schedule/memory_queue.h"
#include "tests/farm/fake_work.h"
#include "tests/farm/test_farm.h"

namespace bakefarm {
namespace {

using namespace std::chrono_literals;

class Scheduling : public testing::Test {
 protected:
  using Grant = Scheduler::Grant;

  static constexpr uint32_t kBlocksPerJob = 1000;

  Scheduling() { Pass(0s); }

  // The blocks of the nth job are numbered from n thousand, and go to its tiles by turns.
  void AddJob(int priority, uint32_t blocks, uint32_t tiles = 1) {
    const uint32_t first = priorities.size() * kBlocksPerJob;
    const JobNumber job = scheduler.OpenJob(priorities.emplace_back(priority));
    for (uint32_t block = first; block < first + blocks; ++block) {
      scheduler.Enqueue(job, BlockTask(block, block % tiles), [this, block](const TaskEnd& end) {
        if (end.error) {
          error = MessageOf(end.error);
        } else {
          merged.push_back(block);
        }
      });
    }
  }

  // Meanwhile the workers that are alive renew these leases.
  void Pass(Duration time, const std::vector<pb::LeaseId>& leases = {}) {
    for (const Time end = now + time;; now = std::min(now + 1s, end)) {
      for (const std::string& worker : alive) scheduler.Heartbeat(HeartbeatOf(worker, leases));
      scheduler.Tick();
      if (now == end) return;
    }
  }

  Grant Take(const std::string& worker, uint32_t thread = 0) {
    const std::optional<Grant> grant = scheduler.Lease(worker, thread);
    if (!grant) throw std::runtime_error("there is no task for " + worker);
    return *grant;
  }

  // Returns the block.
  uint32_t Do(const std::string& worker, Duration time = 0s) {
    const Grant grant = Take(worker);
    Pass(time, {grant.id});
    scheduler.Complete(worker, SuccessOf(grant));
    return BlockOf(grant);
  }

  void SetDrained(const std::string& worker, bool drained) {
    v1::DrainWorkerRequest request;
    request.set_id(worker);
    request.set_undo(!drained);
    scheduler.DrainWorkers(request);
  }

  v1::Worker::State StateOfA() { return scheduler.ListWorkers({}).workers(0).state(); }

  Time now = Time() + 1h;
  MemoryQueue queue{[this] { return now; }};
  std::deque<std::atomic<int>> priorities;
  Scheduler scheduler{queue, 10s, [this] { return now; }};
  std::set<std::string> alive = {"a", "b"};
  std::vector<uint32_t> merged;
  std::string error;
};

TEST_F(Scheduling, HigherPriorityTakesEveryWorkerThatItCanUse) {
  AddJob(0, 10);
  AddJob(5, 3);
  for (uint32_t thread = 0; thread < 3; ++thread) EXPECT_EQ(BlockOf(Take("a", thread)), 1000 + thread);
  EXPECT_EQ(BlockOf(Take("b")), 0);
  AddJob(-1, 1);
  priorities[2] = 9;
  EXPECT_EQ(BlockOf(Take("b", 1)), 2000);
}

TEST_F(Scheduling, EqualJobsHoldEquallyManyThreads) {
  for (int job = 0; job < 3; ++job) AddJob(0, 50);
  std::array<int, 3> held{};
  for (uint32_t thread = 0; thread < 30; ++thread) ++held.at(BlockOf(Take("a", thread)) / kBlocksPerJob);
  EXPECT_EQ(held, (std::array{10, 10, 10}));
}

TEST_F(Scheduling, EqualJobsShareOneThreadByTimeThoughOneCameLate) {
  AddJob(0, 900);
  for (int task = 0; task < 100; ++task) Do("a", 1s);
  AddJob(0, 900);
  std::array<int, 2> seconds{};
  while (seconds[0] + seconds[1] < 200) {
    const Grant grant = Take("a");
    const uint32_t job = BlockOf(grant) / kBlocksPerJob;
    const int cost = job == 0 ? 1 : 4;
    Pass(cost * 1s, {grant.id});
    scheduler.Complete("a", SuccessOf(grant));
    seconds.at(job) += cost;
  }
  EXPECT_NEAR(seconds[0], seconds[1], 8);
}

TEST_F(Scheduling, WorkersSpreadOverTilesAndKeepToTheirOwn) {
  AddJob(0, 40, 2);
  const Grant first = Take("a");
  const uint32_t tile_of_b = Do("b") % 2;
  EXPECT_NE(BlockOf(first) % 2, tile_of_b);
  for (int task = 1; task < 20; ++task) EXPECT_EQ(Do("b") % 2, tile_of_b);
  EXPECT_NE(Do("b") % 2, tile_of_b);  // It helps with the other tile once its own is done.
}

TEST_F(Scheduling, WorkersStartFarApartAndMoveOnToTheNextTile) {
  AddJob(0, 11, 11);
  EXPECT_EQ(BlockOf(Take("a")), 5);
  for (const uint32_t tile : {2, 1, 0}) EXPECT_EQ(Do("b"), tile);
  EXPECT_EQ(Do("b"), 8);
}

TEST_F(Scheduling, ALeaseLastsWhileItIsRenewedAndThenPassesOnWithANewEpoch) {
  AddJob(0, 2);
  const Grant first = Take("a");
  Pass(100s, {first.id});
  EXPECT_EQ(scheduler.Counts().leases_expired, 0);
  alive.erase("a");
  Pass(11s);
  EXPECT_EQ(StateOfA(), v1::Worker::SILENT);
  EXPECT_FALSE(scheduler.Lease("a", 1));
  const Grant second = Take("b");
  EXPECT_EQ(BlockOf(second), BlockOf(first));
  EXPECT_GT(second.id.epoch(), first.id.epoch());

  scheduler.Complete("a", FailureOf(first));
  EXPECT_EQ(scheduler.Counts().tasks_failed, 0);
  scheduler.Complete("a", SuccessOf(first));
  scheduler.Complete("b", SuccessOf(second));
  EXPECT_EQ(merged, std::vector<uint32_t>{0});
}

TEST_F(Scheduling, ALeaseOfAnotherCoordinatorMeansNothing) {
  AddJob(0, 1);
  pb::Outcome outcome = SuccessOf(Take("a"));
  outcome.mutable_lease()->set_scheduler("an earlier one");
  scheduler.Complete("a", outcome);
  EXPECT_TRUE(merged.empty());
}

TEST_F(Scheduling, ASlowTaskGetsABackupOnceNothingElseWaits) {
  AddJob(0, 4);
  Do("b", 2s);
  const Grant slow = Take("a");
  Pass(8s, {slow.id});
  EXPECT_EQ(Do("b"), 2);
  EXPECT_EQ(Do("b"), 3);
  EXPECT_FALSE(scheduler.Lease("a", 1));
  EXPECT_EQ(Do("b"), BlockOf(slow));
  scheduler.Complete("a", SuccessOf(slow));
  EXPECT_EQ(merged.size(), 4);
  EXPECT_EQ(scheduler.Counts().backups, 1);
}

TEST_F(Scheduling, ATaskThatFailsEverywhereFailsItsJobAlone) {
  AddJob(1, 1);
  AddJob(0, 1);
  for (const char* worker : {"a", "b", "a", "b"}) {
    EXPECT_EQ(error, "");
    scheduler.Complete(worker, FailureOf(Take(worker)));
  }
  EXPECT_EQ(error, "a survey task failed 4 times, on 2 workers. The last, b, gave: out of memory");
  EXPECT_EQ(StateOfA(), v1::Worker::ACTIVE);
  EXPECT_EQ(Do("a"), 1000);
}

TEST_F(Scheduling, ABrokenWorkerCannotFailAJobWhileASoundOneIsBusy) {
  AddJob(0, 1);
  for (int tries = 0; tries < 6; ++tries) {
    scheduler.Complete("a", FailureOf(Take("a")));
    EXPECT_FALSE(scheduler.Lease("a", 0));
    Pass(31s);
  }
  EXPECT_EQ(Do("b"), 0);
  EXPECT_EQ(error, "");
}

TEST_F(Scheduling, ATaskThatKillsEveryWorkerFailsItsJob) {
  AddJob(0, 1);
  for (int victim = 0; victim < 8; ++victim) {
    scheduler.Heartbeat(HeartbeatOf(std::to_string(victim)));
    Take(std::to_string(victim));
    Pass(11s);
  }
  EXPECT_TRUE(Holds(error, "8 workers in turn went silent"));
}

TEST_F(Scheduling, AWorkerThatFailsWhatOthersCanDoIsQuarantinedForAWhile) {
  AddJob(0, 10);
  for (int strike = 0; strike < 3; ++strike) {
    EXPECT_EQ(StateOfA(), v1::Worker::ACTIVE);
    const Grant grant = Take("a");
    scheduler.Complete("a", FailureOf(grant));
    EXPECT_EQ(Do("b"), BlockOf(grant));
  }
  EXPECT_EQ(StateOfA(), v1::Worker::QUARANTINED);
  EXPECT_FALSE(scheduler.Lease("a", 0));
  Pass(10min);
  EXPECT_EQ(Do("a"), 3);
}

TEST_F(Scheduling, ADrainedWorkerEndsItsTaskAndTakesNoMore) {
  AddJob(0, 2);
  const Grant grant = Take("a");
  SetDrained("a", true);
  EXPECT_EQ(StateOfA(), v1::Worker::DRAINING);
  scheduler.Complete("a", SuccessOf(grant));
  EXPECT_EQ(StateOfA(), v1::Worker::DRAINED);
  EXPECT_FALSE(scheduler.Lease("a", 0));
  SetDrained("a", false);
  EXPECT_EQ(Do("a"), 1);
}

TEST_F(Scheduling, ANewCoordinatorLearnsThatAWorkerIsDrainedBeforeItGivesItATask) {
  AddJob(0, 1);
  EXPECT_FALSE(scheduler.Lease("c", 0));
  pb::HeartbeatRequest heartbeat = HeartbeatOf("c");
  heartbeat.set_drained(true);
  EXPECT_TRUE(scheduler.Heartbeat(heartbeat).drained());
  EXPECT_FALSE(scheduler.Lease("c", 0));
}

}  // namespace
}  // namespace bakefarm
