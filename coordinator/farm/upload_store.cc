#include "coordinator/farm/upload_store.h"

#include <absl/cleanup/cleanup.h>

#include "common/blob/blob.h"
#include "common/blob/sha256.h"
#include "common/settings/values.h"
#include "coordinator/farm/refusal.h"

namespace bakefarm {

namespace fs = std::filesystem;

fs::path UploadStore::PathOf(const std::string& sha256) const {
  if (sha256.size() != 64 || sha256.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw Refusal(grpc::INVALID_ARGUMENT, "a sha256 must be 64 lower-case hexadecimal digits");
  }
  return term_.Uploads() / sha256;
}

bool UploadStore::Refresh(const std::string& sha256) const {
  std::error_code missing;
  fs::last_write_time(PathOf(sha256), fs::file_time_type::clock::now(), missing);
  return !missing;
}

void UploadStore::CheckRoomFor(const v1::BlobName& blob) const {
  if (blob.size_bytes() > largest_bytes_) {
    throw Refusal(grpc::RESOURCE_EXHAUSTED, "a file of {} is over the farm's limit of {} (its --max-upload)",
                  SizeText(blob.size_bytes()), SizeText(largest_bytes_));
  }
  if (const uint64_t free = term_.FreeBytes(); blob.size_bytes() > free) {
    throw Refusal(grpc::RESOURCE_EXHAUSTED, "a file of {} does not fit on the farm's disk, which has {} free",
                  SizeText(blob.size_bytes()), SizeText(free));
  }
}

void UploadStore::Receive(const v1::BlobName& blob,
                          const std::function<std::optional<std::string>()>& next) const {
  if (Refresh(blob.sha256())) return;
  CheckRoomFor(blob);
  const fs::path partial = term_.Incoming() / RandomHex(16);
  const absl::Cleanup tidy = [&] {
    std::error_code ignored;
    fs::remove(partial, ignored);
  };
  FileWriter file(partial);
  Sha256 hash;
  uint64_t size = 0;
  while (const std::optional<std::string> chunk = next()) {
    size += chunk->size();
    if (size > blob.size_bytes()) break;
    hash.Add(*chunk);
    file.Append(*chunk);
  }
  if (size != blob.size_bytes() || hash.Hex() != blob.sha256()) {
    throw Refusal(grpc::INVALID_ARGUMENT, "the data of blob {} do not match its {}", blob.sha256(),
                  size == blob.size_bytes() ? "SHA-256" : "size");
  }
  file.Sync();
  fs::rename(partial, PathOf(blob.sha256()));
  SyncFolder(term_.Uploads());
}

}  // namespace bakefarm
