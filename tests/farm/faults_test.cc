// Each fault lands in the middle of a bake, which must still end in the bytes of a local one.

#include <fmt/format.h>

#include <csignal>

#include "common/system/files.h"
#include "tests/farm/test_farm.h"

namespace bakefarm {
namespace {

class FarmFault : public FarmTest {
 protected:
  Words Flags() { return WithRedis() + Words{"--task-lease", "2s", "--leader-lease", "2s"}; }

  // Returns the only worker, frozen with a task in hand.
  Program& BakeUntilMidway() {
    Program& worker = StartWorker();
    id = BeginBake();
    FreezeMidBake(id, worker);
    return worker;
  }

  void AwaitSavedWork() const {
    WaitUntil([&] { return !FilesBelow(data, ".segment").empty(); });
  }

  std::string id;
};

TEST_F(FarmFault, WorkerKilled) {
  StartLeader(Flags());
  BakeUntilMidway().Signal(SIGKILL);
  StartWorker();
  ExpectClientToGetTheLocalBytes();
  EXPECT_GE(leader.Metric("leases_expired_total") + leader.Metric("backup_tasks_total"), 1);
}

TEST_F(FarmFault, WorkerFrozenPastItsLeaseAndWoken) {
  StartLeader(Flags());
  const Program& first = BakeUntilMidway();
  WaitUntil([&] { return leader.Metric("leases_expired_total") >= 1; });
  const uint64_t before = JobOf(id).progress().tasks_computed();
  StartWorker();
  WaitUntil([&] { return JobOf(id).progress().tasks_computed() > before; });
  first.Signal(SIGCONT);  // It hands in a task that has been merged already.
  ExpectClientToGetTheLocalBytes();
  EXPECT_EQ(leader.Metric("tasks_done_total"), JobOf(id).progress().tasks_computed());
  WaitUntil([&] { return Status().threads() == 2; });
}

TEST_F(FarmFault, WorkerToldToStopHandsInItsTaskAndLeaves) {
  StartLeader(WithRedis() + Words{"--task-lease", "1h"});
  Program& first = BakeUntilMidway();
  first.Signal(SIGTERM);
  first.Signal(SIGCONT);
  EXPECT_EQ(first.Wait().exit_code, 0);
  WaitUntil([&] { return Status().workers() == 0 && Status().tasks_running() == 0; });
  StartWorker();
  ExpectClientToGetTheLocalBytes();
  EXPECT_EQ(leader.Metric("leases_expired_total"), 0);
}

TEST_F(FarmFault, CoordinatorKilledAndRestarted) {
  StartLeader(Flags());
  const Program& worker = BakeUntilMidway();
  AwaitSavedWork();
  leader.process.reset();
  worker.Signal(SIGCONT);
  StartLeader(Flags());
  ExpectClientToGetTheLocalBytes();
  EXPECT_GT(JobOf(id).progress().tasks_reused(), 0);
}

TEST_F(FarmFault, CoordinatorWithoutRedisToldToStopSavesEveryResult) {
  StartLeader();
  const Program& worker = BakeUntilMidway();
  const uint64_t merged = JobOf(id).progress().tasks_computed();
  leader.process->Signal(SIGTERM);
  EXPECT_EQ(leader.process->Wait().exit_code, 0);
  worker.Signal(SIGCONT);
  StartLeader();
  ExpectClientToGetTheLocalBytes();
  EXPECT_GE(JobOf(id).progress().tasks_reused(), merged);
}

TEST_F(FarmFault, StandbyTakesOverWithTheDefaultLeases) {
  StartLeader(WithRedis());
  Start(standby, WithRedis());
  const Program& worker = BakeUntilMidway();
  AwaitSavedWork();
  EXPECT_EQ(standby.HttpStatus("/readyz"), 503);
  EXPECT_EQ(standby.HttpStatus("/healthz"), 200);
  leader.process->Signal(SIGKILL);
  worker.Signal(SIGCONT);
  ExpectClientToGetTheLocalBytes();
  EXPECT_EQ(standby.HttpStatus("/readyz"), 200);
  EXPECT_GT(JobOf(id).progress().tasks_reused(), 0);
}

TEST_F(FarmFault, OldLeaderWakesAfterTheStandbyHasTakenOver) {
  StartLeader(Flags());
  Start(standby, WithRedis());
  const Program& worker = BakeUntilMidway();
  leader.process->Signal(SIGSTOP);
  worker.Signal(SIGCONT);
  WaitUntil([&] { return standby.Metric("tasks_done_total") > 0; });
  worker.Signal(SIGSTOP);
  leader.process->Signal(SIGCONT);  // With results to save, and a job that it believes is its own.
  WaitUntil([&] { return leader.HasLogged("no longer leading"); });
  EXPECT_EQ(JobOf(id).state(), v1::Job::RUNNING);
  worker.Signal(SIGCONT);
  ExpectClientToGetTheLocalBytes();
  EXPECT_EQ(leader.Metric("leader"), 0);
  EXPECT_FALSE(std::filesystem::exists(data / "term-1"));
}

TEST_F(FarmFault, RedisRestartedEmpty) {
  StartLeader(Flags());
  const Program& worker = BakeUntilMidway();
  redis->Kill();
  worker.Signal(SIGCONT);
  WaitUntil([&] { return leader.Metric("queue_available") == 0 && leader.HasLogged("queue lost"); });
  EXPECT_FALSE(Status().queue_available());
  EXPECT_EQ(JobOf(id).state(), v1::Job::RUNNING);
  redis->Start();
  ExpectClientToGetTheLocalBytes();
  EXPECT_TRUE(leader.HasLogged("queue refilled"));
}

TEST_F(FarmFault, RepliesLost) {
  StartLeader(WithRedis() + Words{"--task-lease", "1h"});
  LossyProxy to_client(leader.rpc.Number());
  to_client.LoseReplies(1,
                        [](std::string_view bytes) { return Holds(std::string(bytes), "the job's name"); });
  id = BeginBake({"--coordinator", to_client.Text(), "--name", "the job's name"});
  LossyProxy to_worker(leader.rpc.Number());
  const Program& worker = StartWorker({"--coordinator", to_worker.Text()});
  FreezeMidBake(id, worker);
  // Each acknowledges one task and grants the next.
  to_worker.LoseReplies(3, [](std::string_view bytes) { return bytes.size() > 4096; });
  worker.Signal(SIGCONT);
  ExpectClientToGetTheLocalBytes();
  EXPECT_EQ(to_client.RepliesLost(), 1);
  EXPECT_EQ(to_worker.RepliesLost(), 3);
  EXPECT_EQ(Ask(&Stub::ListJobs).total(), 1);
  EXPECT_EQ(leader.Metric("tasks_done_total"), JobOf(id).progress().tasks_computed());
}

TEST_F(FarmFault, CorruptBlobsInACache) {
  StartLeader(Flags());
  BakeUntilMidway().Signal(SIGKILL);
  for (const std::filesystem::path& file : FilesBelow(scratch / "cache", ".bakefarm-blob")) {
    std::string bytes = ReadFile(file);
    if (!bytes.empty()) ++bytes[bytes.size() / 2];
    WriteFile(file, bytes);
  }
  const Program& second = StartWorker();
  ExpectClientToGetTheLocalBytes();
  EXPECT_TRUE(Holds(second.Messages(), "corrupt blob dropped from the cache"));
  EXPECT_EQ(leader.Metric("tasks_failed_total"), 0);
}

TEST_F(FarmFault, FullDiskPausesTheJobUntilThereIsRoom) {
  std::filesystem::create_directory(data);
  const Words on_small_disk = {"--map-root-user",
                               "--mount",
                               "sh",
                               "-c",
                               R"(mount -t tmpfs -o size=64m tmpfs "$0" && exec "$@")",
                               data};
  if (const Finished probe = Program("unshare", on_small_disk + Words{"true"}, {}).Wait();
      probe.exit_code != 0) {
    GTEST_SKIP() << "This system lets no user mount a small disk: " << probe.messages;
  }
  leader.process = std::make_unique<Program>(
      "unshare", on_small_disk + Words{BAKEFARM_PROGRAM} + CoordinatorWords(leader) + WithRedis(), tokens);
  const Program& worker = BakeUntilMidway();

  const std::filesystem::path ballast =
      fmt::format("/proc/{}/root{}/ballast", leader.process->Id(), data.string());
  WriteFile(ballast, std::string(size_t{64} * 1024 * 1024, 'x'));
  worker.Signal(SIGCONT);
  WaitUntil([&] { return Holds(client->Messages(), "Paused. The farm's disk is full"); });
  EXPECT_EQ(JobOf(id).state(), v1::Job::PAUSED);

  std::filesystem::remove(ballast);
  ExpectClientToGetTheLocalBytes();
}

}  // namespace
}  // namespace bakefarm
