#pragma once

#include <future>
#include <stop_token>

#include "coordinator/checkpoint/checkpoint.h"
#include "coordinator/schedule/progress.h"
#include "coordinator/schedule/scheduler.h"

namespace bakefarm {

// A result that may not be there yet.
using Ticket = std::future<Blob>;

// What other threads may read and change while a job runs.
struct JobControls {
  Progress progress;
  std::atomic<int> priority = 0;
  std::stop_source stop;
};

// Gets the results of one bake's tasks: from its checkpoint if they are there, or else from workers.
// Results are awaited in an order that the bake fixes, so the order of their arrival changes nothing.
class Job {
 public:
  Job(Scheduler& scheduler, Checkpoint& checkpoint, JobControls& controls)
      : scheduler_(scheduler),
        checkpoint_(checkpoint),
        controls_(controls),
        number_(scheduler.OpenJob(controls.priority)) {}
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job() { scheduler_.CloseJob(number_); }

  Progress& GetProgress() { return controls_.progress; }
  void BeginStage(const std::string& name, double end_fraction, size_t tasks) {
    controls_.progress.BeginStage(name, end_fraction, tasks);
  }

  // These throw Cancelled once a stop is requested, and the error of a task or of the checkpoint.
  Ticket Submit(TaskRequest request);
  Blob Await(Ticket& ticket) const;

  template <typename T>
  T Await(Ticket& ticket) const {
    return Decode<T>(Await(ticket));
  }

 private:
  void ThrowIfOver() const;

  Scheduler& scheduler_;
  Checkpoint& checkpoint_;
  JobControls& controls_;
  JobNumber number_;
};

}  // namespace bakefarm
