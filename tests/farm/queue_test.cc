#include "coordinator/redis/job_mirror.h"
#include "coordinator/redis/leader_lease.h"
#include "coordinator/redis/stream_queue.h"
#include "coordinator/schedule/memory_queue.h"
#include "tests/farm/test_farm.h"

namespace bakefarm {
namespace {

using namespace std::chrono_literals;
using Numbers = std::vector<TaskNumber>;

redis::FarmKeys KeysOf(const RedisServer& server, const std::string& coordinator) {
  return {redis::Url::Parse(server.Url()), "farm", coordinator};
}

struct InMemory {
  MemoryQueue queue;
};

struct InRedis {
  RedisServer server;
  bool leads = redis::LeaderLease(KeysOf(server, "a"), 1h).Hold();
  redis::StreamQueue queue{KeysOf(server, "a")};
};

template <typename Kind>
class QueueContract : public testing::Test {
 protected:
  QueueContract() {
    queue.Reset("a");
    for (const TaskNumber task : {3, 5, 8}) queue.Push("a", task);
  }

  Kind kind;
  TaskQueue& queue = kind.queue;
};

using QueueKinds = testing::Types<InMemory, InRedis>;
TYPED_TEST_SUITE(QueueContract, QueueKinds);

TYPED_TEST(QueueContract, EachTaskIsClaimedOnceOldestFirstWithinItsLane) {
  TaskQueue& tasks = this->queue;
  tasks.Reset("b");
  tasks.Push("b", 4);
  EXPECT_EQ(tasks.Claim("a", "x"), 3);
  EXPECT_EQ(tasks.Claim("a", "y"), 5);
  EXPECT_EQ(tasks.Claim("a", "x"), 8);
  EXPECT_EQ(tasks.Claim("a", "x"), std::nullopt);
  EXPECT_EQ(tasks.Claim("b", "x"), 4);
}

TYPED_TEST(QueueContract, OnlyClaimedUnfinishedTasksAreReclaimed) {
  TaskQueue& tasks = this->queue;
  tasks.Claim("a", "x");
  tasks.Claim("a", "y");
  EXPECT_EQ(tasks.Reclaim("a", 1h), Numbers());
  EXPECT_EQ(tasks.Reclaim("a", 0s), Numbers({3, 5}));
  tasks.Finish("a", 3);
  tasks.Renew("a", 3, "x");
  tasks.Renew("a", 8, "x");
  EXPECT_EQ(tasks.Reclaim("a", 0s), Numbers({5}));
  EXPECT_EQ(tasks.Claim("a", "x"), 8);
}

TYPED_TEST(QueueContract, RenewingAndReclaimingRestartTheClock) {
  TaskQueue& tasks = this->queue;
  tasks.Claim("a", "x");
  tasks.Claim("a", "y");
  constexpr Duration kIdle = 500ms;
  std::this_thread::sleep_for(kIdle + 10ms);
  const Time renewed = Now();
  tasks.Renew("a", 3, "x");
  const Numbers first = tasks.Reclaim("a", kIdle);
  const Numbers second = tasks.Reclaim("a", kIdle);
  if (Now() - renewed > kIdle / 2) GTEST_SKIP() << "The machine stalled.";
  EXPECT_EQ(first, Numbers({5}));
  EXPECT_EQ(second, Numbers());
}

TYPED_TEST(QueueContract, ThousandsOfClaimsAreAllReclaimed) {
  TaskQueue& tasks = this->queue;
  for (TaskNumber task = 10; task < 1207; ++task) tasks.Push("a", task);
  while (tasks.Claim("a", "x")) {
  }
  EXPECT_EQ(tasks.Reclaim("a", 0s).size(), 1200);
}

TYPED_TEST(QueueContract, ResetEmptiesALaneAndAMissingLaneIsAnError) {
  TaskQueue& tasks = this->queue;
  tasks.Claim("a", "x");
  tasks.Reset("a");
  EXPECT_EQ(tasks.Reclaim("a", 0s), Numbers());
  tasks.Push("a", 1);
  EXPECT_EQ(tasks.Claim("a", "x"), 1);
  tasks.Delete("a");
  EXPECT_THROW(tasks.Claim("a", "x"), QueueError);
  EXPECT_THROW(tasks.Reclaim("a", 0s), QueueError);
}

TEST(FarmRedis, OnlyTheLeaderCanWrite) {
  const RedisServer server;
  redis::LeaderLease first(KeysOf(server, "a"), 1h);
  redis::LeaderLease second(KeysOf(server, "b"), 1h);
  ASSERT_TRUE(first.Hold());
  EXPECT_FALSE(second.Hold());
  EXPECT_THROW(second.Release(), QueueError);
  redis::StreamQueue queue(KeysOf(server, "a"));
  queue.Reset("lane");
  redis::JobMirror mirror(KeysOf(server, "a"));
  v1::Job job;
  job.set_id("kept");
  mirror.Write({job});

  first.Release();
  ASSERT_TRUE(second.Hold());
  EXPECT_FALSE(first.Hold());
  EXPECT_THROW(queue.Claim("lane", "x"), QueueError);
  mirror.Write({});
  EXPECT_TRUE(redis::JobMirror(KeysOf(server, "b")).Read().contains("kept"));
}

TEST(FarmRedis, LogsInWithThePasswordOfItsUrlAndNeverQuotesIt) {
  RedisServer server;
  server.Kill();
  server.Start({"--requirepass", "open@sesame"});
  const std::string place = server.Url().substr(std::string_view("redis://").size());
  EXPECT_EQ(
      redis::Connection(redis::Url::Parse("redis://:open%40sesame@" + place + "/2")).Call({"PING"}).text,
      "PONG");
  for (const std::string& url :
       {"redis://:sesame@" + place, "rediss://:sesame@" + place, std::string("redis://:sesame@")}) {
    try {
      redis::Connection(redis::Url::Parse(url)).Call({"PING"});
      ADD_FAILURE() << url;
    } catch (const std::runtime_error& error) {
      EXPECT_FALSE(Holds(error.what(), "sesame"));
    }
  }
}

}  // namespace
}  // namespace bakefarm
