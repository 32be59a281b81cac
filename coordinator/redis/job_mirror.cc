#include "coordinator/redis/job_mirror.h"

namespace bakefarm::redis {

void JobMirror::Write(const std::vector<v1::Job>& jobs) {
  try {
    connection_.Send({"MULTI"});
    connection_.Send(keys_.Fenced({"DEL", keys_.Key("jobs")}));
    for (const v1::Job& job : jobs) {
      connection_.Send(keys_.Fenced({"HSET", keys_.Key("jobs"), job.id(), job.SerializeAsString()}));
    }
    connection_.Call({"EXEC"});
  } catch (const QueueError&) {
    return;  // The next write makes up for it.
  }
}

std::map<std::string, v1::Job> JobMirror::Read() {
  std::map<std::string, v1::Job> jobs;
  try {
    for (const Reply& record : connection_.Call({"HVALS", keys_.Key("jobs")}).items) {
      if (v1::Job job; job.ParseFromString(record.text)) jobs[job.id()] = job;
    }
  } catch (const QueueError&) {
    return {};
  }
  return jobs;
}

}  // namespace bakefarm::redis
