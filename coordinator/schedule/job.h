#pragma once

#include <future>
#include <stop_token>

#include "common/blob/codec.h"
#include "coordinator/checkpoint/checkpoint.h"
#include "coordinator/schedule/progress.h"
#include "coordinator/schedule/scheduler.h"

namespace bakefarm {

// A result that may not be there yet.
using Ticket = std::future<Blob>;

// Gets the results of one bake's tasks: from its checkpoint if they are there, or else from workers.
// Results are awaited in an order that the bake fixes, so the order of their arrival changes nothing.
class Job {
 public:
  Job(Scheduler& scheduler, Checkpoint& checkpoint, Progress& progress, std::stop_token stop)
      : scheduler_(scheduler), checkpoint_(checkpoint), progress_(progress), stop_(std::move(stop)) {}
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job() { scheduler_.Drop(this); }

  void BeginStage(std::string name, double end_fraction, size_t tasks) {
    progress_.BeginStage(std::move(name), end_fraction, tasks);
  }

  // These throw Cancelled once a stop is requested. Await() also throws the task's own error.
  Ticket Submit(TaskRequest request);
  Blob Await(Ticket& ticket) const;

  template <typename T>
  T Await(Ticket& ticket) const {
    return Decode<T>(Await(ticket));
  }

 private:
  Scheduler& scheduler_;
  Checkpoint& checkpoint_;
  Progress& progress_;
  std::stop_token stop_;
};

}  // namespace bakefarm
