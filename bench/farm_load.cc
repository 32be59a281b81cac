// Times leases while many make-believe workers, each on its own connection, load the coordinator's real
// gRPC server, scheduler and Redis queue. bench/farm.py runs it.
//
//   bench_farm_load REDIS_URL WORKERS TASK_MILLISECONDS SECONDS

#include <fmt/format.h>

#include <future>
#include <iostream>
#include <list>
#include <random>

#include "common/system/process.h"
#include "common/version.h"
#include "coordinator/redis/leader_lease.h"
#include "coordinator/redis/stream_queue.h"
#include "coordinator/service/rpc_server.h"
#include "coordinator/service/worker_service.h"

namespace bakefarm {
namespace {

using namespace std::chrono_literals;

// Of the order of a gather task of a large world.
constexpr size_t kInputBytes = 190'000;
constexpr size_t kResultBytes = 115'000;
constexpr uint32_t kTiles = 256;
constexpr Duration kWarmUp = 4s;

struct Load {
  Address coordinator;
  Duration task_time;
  Time measure_from, end;
};

// Returns how long each of its exchanges took, in milliseconds.
std::vector<double> PlayWorker(const Load& load, uint32_t number) {
  std::mt19937 random(number);
  const auto about = [&](Duration mean) { return mean * std::uniform_real_distribution(0.0, 2.0)(random); };
  std::this_thread::sleep_for(about(kWarmUp / 4));
  Link link({load.coordinator}, {}, {});
  pb::ExchangeRequest request;
  request.mutable_worker()->set_id(std::to_string(number));
  request.mutable_worker()->set_task_revision(kTaskRevision);
  request.set_wants_task(true);
  pb::HeartbeatRequest heartbeat;
  *heartbeat.mutable_worker() = request.worker();
  const auto call = [&](auto method, const auto& message, auto& reply) {
    const auto attempt = [&](const Channel& channel, grpc::ClientContext& context) {
      return (pb::WorkerApi::Stub(channel).*method)(&context, message, &reply);
    };
    if (const grpc::Status status = link.Call(attempt, 10s, {}); !status.ok()) {
      throw std::runtime_error(status.error_message());
    }
  };
  const Blob result(std::string(kResultBytes, 'r'));
  std::vector<double> times;
  for (Time next_beat; Now() < load.end;) {
    if (Now() >= next_beat) {
      pb::HeartbeatResponse pace;
      call(&pb::WorkerApi::Stub::Heartbeat, heartbeat, pace);
      next_beat = Now() + std::chrono::milliseconds(pace.next_in_ms());
    }
    pb::ExchangeResponse response;
    const Time asked = Now();
    call(&pb::WorkerApi::Stub::Exchange, request, response);
    if (!response.has_lease()) throw std::runtime_error("a worker got no task");
    if (asked >= load.measure_from) times.push_back(1000 * Seconds(Now() - asked));
    heartbeat.clear_leases();
    *heartbeat.add_leases() = *request.mutable_outcome()->mutable_lease() = response.lease().id();
    request.mutable_outcome()->set_result(result.Bytes());
    request.mutable_outcome()->set_result_digest(result.Id());
    std::this_thread::sleep_for(about(load.task_time));
  }
  return times;
}

void Run(const std::string& redis_url, uint32_t workers, Duration task_time, Duration length) {
  PrepareToServe();
  ReuseFreedMemory();
  const redis::FarmKeys keys{redis::Url::Parse(redis_url), RandomHex(8), "bench"};
  redis::LeaderLease(keys, 1h).Hold();
  redis::StreamQueue queue(keys);
  Scheduler scheduler(queue);
  WorkerService service(scheduler);
  service.SetServing(true);
  const RpcServer server({&service}, {"127.0.0.1", 0}, {}, {});

  const std::atomic<int> priority = 0;
  const JobNumber job = scheduler.OpenJob(priority);
  const Blob input(std::string(kInputBytes, 'i'));
  for (uint32_t task = 0; task < workers * ((kWarmUp + length) / task_time + 2); ++task) {
    scheduler.Enqueue(job, {.tile = task % kTiles, .attached = {input}}, [](const TaskEnd&) {});
  }

  const Load load{server.Bound(), task_time, Now() + kWarmUp, Now() + kWarmUp + length};
  std::list<std::future<std::vector<double>>> players;
  for (uint32_t number = 0; number < workers; ++number) {
    players.push_back(std::async(std::launch::async, PlayWorker, load, number));
  }
  std::vector<double> times;
  for (auto& player : players) std::ranges::copy(player.get(), std::back_inserter(times));
  std::ranges::sort(times);
  const SchedulerCounts counts = scheduler.Counts();
  scheduler.CloseJob(job);
  fmt::print(
      "{} workers, {:.0f} leases a second: p50 {:.1f} ms, p99 {:.1f} ms, longest {:.1f} ms; {} expired\n",
      workers, static_cast<double>(times.size()) / Seconds(length), times.at(times.size() / 2),
      times.at(times.size() * 99 / 100), times.back(), counts.leases_expired);
}

}  // namespace
}  // namespace bakefarm

int main(int argc, char** argv) try {
  if (argc != 5) {
    throw std::runtime_error("usage: bench_farm_load REDIS_URL WORKERS TASK_MILLISECONDS SECONDS");
  }
  bakefarm::Run(argv[1], std::stoi(argv[2]), std::chrono::milliseconds(std::stoi(argv[3])),
                std::chrono::seconds(std::stoi(argv[4])));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
