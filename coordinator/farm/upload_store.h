#pragma once

#include <functional>
#include <optional>

#include "coordinator/farm/data_folder.h"
#include "proto/job_api.pb.h"

namespace bakefarm {

// The files that clients have uploaded, by their SHA-256. For any thread. It throws Refusal.
class UploadStore {
 public:
  UploadStore(Term term, uint64_t largest_bytes) : term_(std::move(term)), largest_bytes_(largest_bytes) {}

  std::filesystem::path PathOf(const std::string& sha256) const;
  // Returns whether it is held. If so, it counts as just uploaded.
  bool Refresh(const std::string& sha256) const;
  void CheckRoomFor(const v1::BlobName& blob) const;
  // `next` gives the data a chunk at a time, and then nothing.
  void Receive(const v1::BlobName& blob, const std::function<std::optional<std::string>()>& next) const;

 private:
  Term term_;
  uint64_t largest_bytes_;
};

}  // namespace bakefarm
