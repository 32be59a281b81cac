#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "common/blob/codec.h"
#include "common/scene/material.h"
#include "proto/tasks.pb.h"

namespace bakefarm {

// A task with the blobs that it names.
struct TaskRequest {
  pb::Task task;
  uint32_t tile = kNone;       // The one whose data it needs.
  std::vector<Blob> attached;  // Sent along with the task.
  std::vector<Blob> shared;    // Fetched once by each worker, for many tasks.
  // Whether a result is fit to merge. It may throw instead.
  std::function<bool(const Blob&)> accepts = [](const Blob&) { return true; };

  Digest Attach(Blob blob) { return attached.emplace_back(std::move(blob)).Id(); }
  Digest Share(Blob blob) { return shared.emplace_back(std::move(blob)).Id(); }

  // Null if the task does not name it.
  const Blob* Find(const Digest& id) const {
    for (const std::vector<Blob>* blobs : {&attached, &shared}) {
      if (const auto found = std::ranges::find(*blobs, id, &Blob::Id); found != blobs->end()) return &*found;
    }
    return nullptr;
  }

  template <typename Result, typename Fits>
  void Expect(Fits fits) {
    accepts = [fits](const Blob& result) { return fits(Decode<Result>(result)); };
  }
};

}  // namespace bakefarm
