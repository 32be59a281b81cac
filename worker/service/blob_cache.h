#pragma once

#include <atomic>
#include <filesystem>
#include <mutex>
#include <optional>

#include "common/blob/blob.h"

namespace bakefarm {

// Blobs on a worker's disk, by their digest. Threads and processes may share a folder. It is only ever a
// saving: a blob that is corrupt is deleted, and one that cannot be written is not kept.
class BlobCache {
 public:
  // Throws InputError if the folder cannot be made.
  BlobCache(std::filesystem::path folder, uint64_t capacity_bytes);

  std::optional<Blob> Find(const Digest& id);
  void Add(const Blob& blob);

  uint64_t SizeBytes() const { return size_bytes_; }

 private:
  std::filesystem::path PathOf(const Digest& id) const;
  // Deletes the least recently used blobs until this many bytes more will fit.
  void MakeRoom(uint64_t bytes);

  std::filesystem::path folder_;
  uint64_t capacity_bytes_;
  std::mutex mutex_;
  std::atomic<uint64_t> size_bytes_ = 0;
};

}  // namespace bakefarm
