#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <set>
#include <thread>
#include <unordered_map>

#include "common/blob/stored_blob.h"
#include "coordinator/checkpoint/segment.h"

namespace bakefarm {

// The results of tasks, kept on disk under the hash of each task. A task names its inputs by content,
// so a result can never be stale, and to resume is simply to ask again. Any thread may use it.
class Checkpoint {
 public:
  // The folder's parent must exist.
  Checkpoint(std::filesystem::path folder, Digest bake_id);

  const std::filesystem::path& Folder() const { return folder_; }

  // Looks among the results of earlier runs.
  std::optional<Blob> Find(const Digest& task_key);
  // Reaches the disk within about a second.
  void Add(const Digest& task_key, const Blob& result);

  // Writes at once those blobs that it does not have, and makes all of them read from the checkpoint.
  void Keep(std::span<StoredBlob* const> blobs);
  // Makes blobs that only have their digests read from the checkpoint. False if any is missing or corrupt.
  bool Restore(std::span<StoredBlob* const> blobs);

  // Saves everything.
  void Flush();
  // Deletes the segments that this bake had no use for, unless they hold one of these blobs.
  void Tidy(std::span<StoredBlob* const> needed);
  // Stops saving, and deletes the folder.
  void Erase();

  void ThrowIfSaveFailed();
  // Segments that were truncated or corrupt. Their work is done again.
  int DamagedSegments() const { return damaged_; }

 private:
  struct Segment {
    std::filesystem::path file;
    bool wanted = false;
    bool damaged = false;
  };
  struct Place {
    size_t segment;
    SegmentRecord record;
  };
  using Index = std::unordered_map<Digest, Place>;

  void Open(const std::filesystem::path& file, bool just_written);
  bool Holds(const Digest& id);
  void Discard(size_t segment);
  std::optional<Place> Locate(const Index& index, const Digest& key);
  std::optional<Blob> Read(const Place& place);
  StoredBlob Reader(const Place& place);
  std::filesystem::path Write(const Digest& bake_id, std::span<const StoredResult> results) const;
  void SaveRegularly(const std::stop_token& stop);

  std::filesystem::path folder_;
  Digest bake_id_;
  std::atomic<int> damaged_ = 0;

  std::mutex keeping_;                           // Two threads must not write one blob.
  std::set<std::pair<size_t, uint64_t>> sound_;  // Kept blobs that need no check, by segment and offset.
  std::mutex mutex_;
  std::vector<Segment> segments_;
  Index results_, kept_;  // By task, and by content.
  std::condition_variable_any wake_;
  std::vector<StoredResult> unsaved_;
  size_t unsaved_bytes_ = 0;
  std::exception_ptr save_error_;
  std::jthread saver_;  // Saves once more when it is stopped.
};

}  // namespace bakefarm
