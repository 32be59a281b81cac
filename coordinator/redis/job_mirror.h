#pragma once

#include <map>

#include "coordinator/redis/farm_keys.h"
#include "proto/job_api.pb.h"

namespace bakefarm::redis {

// The records of unfinished jobs, with the progress that changes too often to be synced to disk. A new
// leader starts from it, so that progress does not fall to zero. For one thread. It never throws: the data
// folder has everything that matters.
class JobMirror {
 public:
  explicit JobMirror(const FarmKeys& keys) : keys_(keys), connection_(keys.url) {}

  // Replaces all the records.
  void Write(const std::vector<v1::Job>& jobs);
  std::map<std::string, v1::Job> Read();

 private:
  FarmKeys keys_;
  Connection connection_;
};

}  // namespace bakefarm::redis
