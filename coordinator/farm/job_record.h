#pragma once

// A job's record is the bakefarm.v1.Job that the API gives, in its folder. It never says RUNNING: to a new
// leader, a job that was running is one that is queued.

#include <vector>

#include "coordinator/farm/data_folder.h"
#include "proto/job_api.pb.h"

namespace bakefarm {

// The files that a job bakes as one.
std::vector<std::filesystem::path> ScenesOf(const v1::JobSpec& spec);

// Checks a request, and makes its record, but for the time. Equal requests get equal ids. Throws Refusal.
v1::Job NewJobRecord(const v1::SubmitJobRequest& request);
void CheckPriority(int priority);

// Names the checkpoint, which jobs share if they differ only in quality.
std::string CheckpointName(const v1::JobSpec& spec);

google::protobuf::Timestamp PreciseTimestamp();

inline bool IsOver(const v1::Job& job) {
  return job.state() == v1::Job::SUCCEEDED || job.state() == v1::Job::FAILED ||
         job.state() == v1::Job::CANCELLED;
}

inline std::filesystem::path JobFolder(const Term& term, const v1::Job& job) {
  return term.Jobs() / job.id();
}
inline std::filesystem::path JobOutput(const Term& term, const v1::Job& job) {
  return JobFolder(term, job) / "out";
}

void SaveJobRecord(const Term& term, const v1::Job& job);
// A record that cannot be read is logged and left where it is.
std::vector<v1::Job> LoadJobRecords(const Term& term);

}  // namespace bakefarm
