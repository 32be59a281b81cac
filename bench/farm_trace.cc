// Bakes a scene on one thread, and prints a line of JSON with the times and bytes of each task.
// bench/farm_city.py simulates a farm from them.
//
//   bench_farm_trace SCENE TEXEL_SIZE EMPTY_FOLDER

#include <pthread.h>

#include <future>
#include <iostream>
#include <nlohmann/json.hpp>

#include "common/system/process.h"
#include "coordinator/bake.h"
#include "coordinator/schedule/memory_queue.h"
#include "worker/service/task_runner.h"

namespace bakefarm {
namespace {

double CpuSeconds(std::jthread& thread) {
  clockid_t clock{};
  timespec time{};
  if (pthread_getcpuclockid(thread.native_handle(), &clock) == 0) clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

class Tracer {
 public:
  explicit Tracer(Scheduler& scheduler) : scheduler_(scheduler) {}

  nlohmann::json Do(const Scheduler::Grant& grant) {
    const TaskRequest& request = *grant.request;
    nlohmann::json line = {
        {"kind", pb::Task::descriptor()->FindFieldByNumber(request.task.kind_case())->name()},
        {"tiled", request.tile != kNone},
        {"shared", nlohmann::json::object()}};
    size_t attached = request.task.ByteSizeLong();
    for (const Blob& blob : request.attached) attached += blob.Bytes().size();
    bool loads = false;
    for (const Blob& blob : request.shared) {
      line["shared"][ToHex(blob.Id())] = blob.Bytes().size();
      loads |= seen_.insert(blob.Id()).second;
    }
    pb::Outcome outcome;
    const auto run = [&] {
      const Time begun = Now();
      outcome.set_result(
          runner_.Run(request.task, [&](const Digest& id) { return *request.Find(id); }).bytes);
      return Seconds(Now() - begun);
    };
    // A second run finds the shared blobs loaded, so the difference is what each worker pays once.
    const double first = run();
    const double seconds = loads ? std::min(run(), first) : first;
    *outcome.mutable_lease() = grant.id;
    outcome.set_result_digest(DigestOf(outcome.result()));
    const Time handed_in = Now();
    scheduler_.Complete("tracer", outcome);
    line.update({{"seconds", seconds},
                 {"load_seconds", first - seconds},
                 {"check_seconds", Seconds(Now() - handed_in)},
                 {"attached_bytes", attached},
                 {"result_bytes", outcome.result().size()}});
    return line;
  }

 private:
  Scheduler& scheduler_;
  TaskRunner runner_{1, MachineMemoryBytes()};
  std::set<Digest> seen_;
};

void Trace(const std::filesystem::path& scene, double texel_size_m, const std::filesystem::path& folder) {
  ReuseFreedMemory();
  Settings settings;
  settings.set_texel_size(texel_size_m);
  settings.set_sky("0.3,0.42,0.65");
  MemoryQueue queue;
  Scheduler scheduler(queue, std::chrono::hours(24));
  pb::HeartbeatRequest hello;
  hello.mutable_worker()->set_id("tracer");
  scheduler.Heartbeat(hello);
  LiveBake live;
  std::packaged_task<v1::Report()> bake([&] { return BakeFile(scene, settings, folder, scheduler, live); });
  std::future<v1::Report> report = bake.get_future();
  std::jthread planner([&](const std::stop_token& stop) {
    bake();
    Sleep(std::chrono::hours(1), stop);  // Its clock goes with it.
  });

  FlushDenormalsToZero();
  Tracer tracer(scheduler);
  // The planner's time counts as a pause if there was no task meanwhile.
  double planned = 0;
  double paused = 0;
  for (bool over = false; !over;) {
    over = report.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    const double before = CpuSeconds(planner);
    const std::optional<Scheduler::Grant> grant = scheduler.Lease("tracer", 0);
    if (!grant && !over) {
      std::this_thread::sleep_for(std::chrono::microseconds(200));
      paused += CpuSeconds(planner) - before;
      continue;
    }
    const int stage = live.controls.progress.Snapshot().stages_size();
    nlohmann::json line = grant ? tracer.Do(*grant) : nlohmann::json{{"texels", report.get().texels()}};
    const double earlier = std::exchange(planned, CpuSeconds(planner));
    line.update({{"stage", stage},
                 {"planner_seconds", planned - earlier},
                 {"pause_seconds", std::exchange(paused, 0)}});
    std::cout << line << '\n';
  }
}

}  // namespace
}  // namespace bakefarm

int main(int argc, char** argv) try {
  if (argc != 4) throw std::runtime_error("usage: bench_farm_trace SCENE TEXEL_SIZE EMPTY_FOLDER");
  bakefarm::Trace(argv[1], std::stod(argv[2]), argv[3]);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
