#pragma once

#include <vector>

#include "common/blob/codec.h"
#include "proto/tasks.pb.h"

namespace bakefarm {

// A task with the blobs that it names.
struct TaskRequest {
  pb::Task task;
  std::vector<Blob> attached;  // Sent along with the task.
  std::vector<Blob> shared;    // Fetched once by each worker, for many tasks.

  Digest Attach(Blob blob) { return attached.emplace_back(std::move(blob)).Id(); }
  Digest Share(Blob blob) { return shared.emplace_back(std::move(blob)).Id(); }
};

}  // namespace bakefarm
