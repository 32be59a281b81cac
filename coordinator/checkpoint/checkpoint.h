#pragma once

#include <condition_variable>
#include <exception>
#include <filesystem>
#include <mutex>
#include <optional>
#include <thread>
#include <unordered_map>
#include <vector>

#include "coordinator/checkpoint/segment.h"

namespace bakefarm {

// The results of tasks, kept on disk under the hash of each task. A task names its inputs by content,
// so a result can never be stale, and to resume is simply to ask again.
class Checkpoint {
 public:
  // The folder's parent must exist.
  Checkpoint(std::filesystem::path folder, Digest bake_id);

  // Looks among the results of earlier runs. For one thread.
  std::optional<Blob> Find(const Digest& task_key);
  // Reaches the disk within about a second. For any thread.
  void Add(const Digest& task_key, const Blob& result);
  // Saves everything, and deletes the segments of other bakes that this one had no use for.
  void Finish();
  void ThrowIfSaveFailed();

  // Segments that were truncated or corrupt. Their work is done again.
  int DamagedSegments() const { return damaged_; }

 private:
  struct Segment {
    std::filesystem::path file;
    bool wanted = false;
    bool damaged = false;
  };

  void Discard(Segment& segment);
  void SaveRegularly(const std::stop_token& stop);

  std::filesystem::path folder_;
  Digest bake_id_;
  std::vector<Segment> segments_;
  std::unordered_map<Digest, std::pair<size_t, SegmentRecord>> records_;
  int damaged_ = 0;

  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::vector<StoredResult> unsaved_;
  size_t unsaved_bytes_ = 0;
  std::exception_ptr save_error_;
  std::jthread saver_;  // Saves once more when it is stopped.
};

}  // namespace bakefarm
