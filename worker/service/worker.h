#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "common/monitor/metrics.h"
#include "common/net/link.h"
#include "common/system/process.h"
#include "proto/worker_api.pb.h"
#include "worker/service/blob_cache.h"
#include "worker/service/cores.h"

namespace bakefarm {

class Offload;
class TaskRunner;

// Threads that lease tasks from a farm and compute them. They outlast any fault of the network or the
// coordinator, and stop only if they are refused.
class Worker {
 public:
  // `cache` and `offload` may be null. They and the link must outlive the worker.
  Worker(Link& link, int threads, BlobCache* cache, uint64_t memory_bytes = MachineMemoryBytes(),
         Offload* offload = nullptr);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  // Waits for the tasks that are being computed, and drops their results.
  ~Worker();

  // Takes no more tasks, hands in those that end within `patience`, and gives up the rest.
  void Leave(Duration patience);

  const std::string& Id() const { return name_.id(); }
  // Why the coordinator will not have this worker. Empty if it will.
  std::string Refusal();
  Metrics Measure();

 private:
  void Work(uint32_t thread);
  void Exchange(pb::ExchangeRequest& request);
  pb::Outcome Compute(pb::Lease& lease);
  Blob Fetch(const pb::LeaseId& lease, const Digest& id);
  void BeatRegularly();
  // Returns the time until the next is due.
  Duration Beat(bool leaving, const std::stop_token& stop);
  // Returns whether a call succeeded, and stops the worker if it was refused.
  bool Check(const grpc::Status& status);
  std::shared_ptr<TaskRunner> Runner();

  Link& link_;
  BlobCache* cache_;
  Offload* offload_;
  int core_count_;
  Cores cores_;
  uint64_t memory_bytes_;
  pb::WorkerName name_;
  std::stop_source leaving_, stopping_;

  std::mutex mutex_;
  std::vector<std::optional<pb::LeaseId>> leases_;  // For each thread.
  std::shared_ptr<TaskRunner> runner_;
  Time last_used_;
  std::string refusal_;
  Time next_complaint_;  // For the thread that beats.

  std::atomic<bool> connected_ = false, drained_ = false;
  std::atomic<int> working_threads_ = 0;
  std::atomic<uint64_t> tasks_done_ = 0, tasks_failed_ = 0, rays_ = 0, bytes_fetched_ = 0;
  std::vector<std::jthread> threads_;
};

}  // namespace bakefarm
