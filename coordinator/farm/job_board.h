#pragma once

#include <condition_variable>
#include <map>

#include "coordinator/farm/job_run.h"
#include "coordinator/redis/job_mirror.h"

namespace bakefarm {

struct FarmLimits {
  uint64_t upload_bytes = uint64_t{8} << 30U;  // Of one file.
  size_t unfinished_jobs = 1000;
  size_t running_jobs = 4;
  Duration keep_jobs = std::chrono::days(7);
};

// A leader's jobs: it takes their orders, and runs as many as it may. An order reaches the disk before it
// takes effect. For any thread. Orders throw Refusal or InputError; proto/job_api.proto describes them.
class JobBoard {
 public:
  JobBoard(Term term, Scheduler& scheduler, const FarmLimits& limits, std::optional<redis::JobMirror> mirror);
  JobBoard(const JobBoard&) = delete;
  JobBoard& operator=(const JobBoard&) = delete;
  ~JobBoard() { Close(); }

  // Stops the jobs and saves their work.
  void Close();

  const Term& GetTerm() const { return term_; }
  const UploadStore& Uploads() const { return uploads_; }

  v1::Job Submit(const v1::SubmitJobRequest& request);
  v1::Job Pause(const std::string& id);
  v1::Job Resume(const std::string& id);
  v1::Job Cancel(const std::string& id);
  v1::Job SetPriority(const std::string& id, int priority);
  void Delete(const std::string& id);

  v1::Job Get(const std::string& id, bool with_spec);
  // Returns once the job's state differs from `known`, or after `patience`.
  v1::Job Await(const std::string& id, v1::Job::State known, Duration patience);
  v1::ListJobsResponse List(const v1::ListJobsRequest& request);
  std::map<v1::Job::State, uint32_t> CountByState();
  std::shared_ptr<BakeFiles> Files(const std::string& id, bool allow_draft);

 private:
  // A queued job that the data folder has let down.
  struct Setback {
    std::string message;
    uint64_t free_bytes = 0;
    Time since;
  };
  struct Entry {
    v1::Job record;
    std::string checkpoint;
    std::unique_ptr<JobRun> run;
    std::optional<Setback> setback;

    v1::Job::State State() const;
    v1::Job View(bool brief) const;
  };

  Entry& Add(v1::Job record);
  Entry& At(const std::string& id);
  v1::Job Amend(Entry& entry, const std::function<void(v1::Job&)>& change);
  void Remove(const Entry& entry);

  void Supervise(const std::stop_token& stop);
  void Wake();
  void Reap(Entry& entry, const JobRun::Ending& ending);
  void Admit();
  void Collect();

  const Term term_;
  const UploadStore uploads_;
  Scheduler& scheduler_;
  const FarmLimits limits_;
  std::optional<redis::JobMirror> mirror_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool needs_attention_ = true;
  bool closed_ = false;
  Time next_collection_;
  std::map<int64_t, Entry, std::greater<>> entries_;  // By the microsecond of their creation.
  std::map<std::string, int64_t> times_;              // By id.
  std::jthread supervisor_;
};

}  // namespace bakefarm
