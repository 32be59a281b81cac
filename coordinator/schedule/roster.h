#pragma once

#include <map>
#include <string>
#include <vector>

#include "coordinator/schedule/backlog.h"
#include "proto/job_api.pb.h"

namespace bakefarm {

// What the scheduler knows of one worker.
class WorkerRecord {
 public:
  void NoteLease(uint32_t thread, TaskNumber task, Lane lane);
  void NoteSuccess(uint64_t rays, Time now);
  void NoteFault(const std::string& cause);
  // Another worker has done a task that this one failed.
  void NoteStrike(Time now);
  void SetDrained(bool drain);

  bool TakesWork(Time now) const { return !drained && now >= quarantined_until_; }
  double RaysPerSecond(Time now) const;
  v1::Worker::State State(Time now, Duration silence) const;
  v1::Worker Describe(Time now, Duration silence) const;

  v1::Worker facts;  // Those that need no working out.
  Time last_heard;
  bool drained = false;
  bool succeeded_last = false;
  std::map<uint32_t, TaskNumber> task_of_thread;
  std::vector<Lane> familiar;  // The lanes whose data it probably holds, latest first.

 private:
  double strikes_ = 0;
  Time quarantined_until_;
  double recent_rays_ = 0;
  Time rays_counted_;
};

// The workers that have been heard from lately. For one thread.
class Roster {
 public:
  // A worker counts as silent after this long.
  explicit Roster(Duration silence) : silence_(silence) {}

  WorkerRecord& Meet(const std::string& id, Time now);
  // Null if it is unknown.
  WorkerRecord* Find(const std::string& id);
  void Forget(const std::string& id) { workers_.erase(id); }
  void ForgetTheLongSilent(Time now);

  bool IsAvailable(const WorkerRecord& worker, Time now) const {
    return worker.TakesWork(now) && now - worker.last_heard < silence_;
  }
  const std::map<std::string, WorkerRecord>& All() const { return workers_; }

  v1::ListWorkersResponse List(const v1::ListWorkersRequest& request, Time now) const;
  // Returns the workers that it changed.
  v1::ListWorkersResponse Drain(const v1::DrainWorkerRequest& request, Time now);

 private:
  Duration silence_;
  std::map<std::string, WorkerRecord> workers_;
};

// Of a list in the job API.
inline int PageSize(uint32_t requested) {
  return requested == 0 ? 50 : static_cast<int>(std::min(requested, 1000U));
}

}  // namespace bakefarm
