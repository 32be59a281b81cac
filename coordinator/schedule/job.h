#pragma once

#include <deque>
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
// Any thread may submit and await.
class Job {
 public:
  // One of several parts of a job that run at once.
  struct Part {
    uint32_t tile = kNone;  // In the world. All of its tasks count as that tile's.
    double share = 0;       // Of the job's current stage.
    std::stop_token abandoned;
  };

  Job(Scheduler& scheduler, std::shared_ptr<Checkpoint> checkpoint, JobControls& controls);
  Job(const Job& whole, std::shared_ptr<Checkpoint> checkpoint, Part part);

  Progress& GetProgress() { return controls_.progress; }
  Checkpoint& GetCheckpoint() { return *checkpoint_; }
  SchedulerCounts Counts() const { return scheduler_.Counts(); }
  void BeginStage(const std::string& name, double end_fraction, size_t tasks);

  // These throw Cancelled once a stop is requested, and the error of a task or of the checkpoint.
  Ticket Submit(TaskRequest request);
  Blob Await(Ticket& ticket) const;
  template <typename T>
  T Await(Ticket& ticket) const {
    return Decode<T>(Await(ticket));
  }
  template <typename T>
  T Run(TaskRequest request) {
    Ticket ticket = Submit(std::move(request));
    return Await<T>(ticket);
  }

 private:
  void ThrowIfOver() const;

  Scheduler& scheduler_;
  std::shared_ptr<Checkpoint> checkpoint_;
  JobControls& controls_;
  std::shared_ptr<const JobNumber> number_;  // Its last copy closes the job.
  std::optional<Part> part_;
  double part_done_ = 0;
};

}  // namespace bakefarm
