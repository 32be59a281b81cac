#include <future>

#include "common/system/process.h"
#include "coordinator/bake.h"
#include "coordinator/schedule/memory_queue.h"
#include "tests/farm/fake_work.h"
#include "tests/farm/test_farm.h"
#include "worker/service/blob_cache.h"
#include "worker/service/task_runner.h"

namespace bakefarm {
namespace {

// What a sick machine might send for a task whose true result is `bytes`.
std::vector<pb::Outcome> SpoiltOutcomes(const Scheduler::Grant& grant, const std::string& bytes) {
  std::vector<pb::Outcome> spoilt = {OutcomeOf(grant, bytes),
                                     OutcomeOf(grant, bytes.substr(0, bytes.size() / 2))};
  ++spoilt[0].mutable_result()->back();
  if (grant.request->task.has_preview()) {
    const std::string nan = EncodeBytes(std::numeric_limits<float>::quiet_NaN());
    spoilt.push_back(OutcomeOf(grant, bytes.substr(0, bytes.size() - nan.size()) + nan));
  }
  return spoilt;
}

TEST(FarmResults, NoKindOfTaskHasAGarbledShortOrNonFiniteResultMerged) {
  const Scratch scratch;
  SaveSmallScene(scratch / "scene.glb");
  Settings settings;
  settings.set_texel_size(0.2);
  MemoryQueue queue;
  Scheduler scheduler(queue, std::chrono::hours(1));
  scheduler.Heartbeat(HeartbeatOf("sick"));
  LiveBake live;
  auto bake = std::async(std::launch::async, [&] {
    BakeFile(scratch / "scene.glb", settings, scratch / "out", scheduler, live);
  });
  TaskRunner runner(1, MachineMemoryBytes());
  Cores cores(1);
  uint64_t spoilt = 0;
  while (bake.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready) {
    const std::optional<Scheduler::Grant> grant = scheduler.Lease("sick", 0);
    if (!grant) continue;
    const TaskRequest& request = *grant->request;
    const std::string bytes =
        runner.Run(request.task, [&](const Digest& id) { return *request.Find(id); }, cores).bytes;
    const uint64_t merged = scheduler.Counts().tasks_done;
    for (const pb::Outcome& outcome : SpoiltOutcomes(*grant, bytes)) scheduler.Complete("sick", outcome);
    EXPECT_EQ(scheduler.Counts().tasks_done, merged) << "task kind " << request.task.kind_case();
    scheduler.Complete("sick", OutcomeOf(*grant, bytes));
    ++spoilt;
  }
  bake.get();
  EXPECT_EQ(scheduler.Counts().tasks_failed, spoilt);
}

TEST(FarmCache, DropsTheLeastRecentlyUsedBlobsAndNothingElse) {
  const Scratch scratch;
  BlobCache cache(scratch / "cache", 250);
  const std::array blobs = {Blob(std::string(100, 'a')), Blob(std::string(100, 'b')),
                            Blob(std::string(100, 'c')), Blob(std::string(300, 'd'))};
  WriteFile(scratch / "cache/notes.txt", std::string(1000, 'x'));
  cache.Add(blobs[0]);
  cache.Add(blobs[1]);
  for (const auto& file : FilesBelow(scratch / "cache", ".bakefarm-blob")) {
    std::filesystem::last_write_time(file,
                                     std::filesystem::file_time_type::clock::now() - std::chrono::hours(1));
  }
  EXPECT_TRUE(cache.Find(blobs[0].Id()));
  cache.Add(blobs[2]);
  cache.Add(blobs[3]);
  for (size_t i = 0; i < blobs.size(); ++i) EXPECT_EQ(cache.Find(blobs[i].Id()).has_value(), i % 2 == 0) << i;
  EXPECT_EQ(cache.SizeBytes(), 200);
  EXPECT_TRUE(std::filesystem::exists(scratch / "cache/notes.txt"));

  std::filesystem::remove_all(scratch / "cache");
  cache.Add(blobs[1]);
  EXPECT_TRUE(cache.Find(blobs[1].Id()));
}

}  // namespace
}  // namespace bakefarm
