#include "coordinator/checkpoint/checkpoint.h"

#include <chrono>
#include <utility>

#include "common/system/files.h"

namespace bakefarm {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kExtension = ".segment";
constexpr size_t kNameLength = 32;  // A digest in hexadecimal.
constexpr auto kSaveInterval = std::chrono::seconds(1);
constexpr size_t kSaveBytes = size_t{16} * 1024 * 1024;

}  // namespace

Checkpoint::Checkpoint(fs::path folder, Digest bake_id)
    : folder_(std::move(folder)), bake_id_(std::move(bake_id)) {
  fs::create_directory(folder_);
  for (const fs::path& file : fs::directory_iterator(folder_)) {
    if (file.filename().string().find(kExtension) != kNameLength) continue;       // Not ours.
    if (file.extension() == FileTransaction::kStagedExtension) fs::remove(file);  // Left by a crash.
    if (file.extension() != kExtension) continue;
    Segment& segment = segments_.emplace_back(file);
    const std::optional<SegmentContents> contents = ReadSegmentIndex(file);
    if (!contents) {
      Discard(segment);
      continue;
    }
    // A bake at a lower quality leaves the samples of a higher one in place.
    segment.wanted = contents->bake_id == bake_id_;
    for (const SegmentRecord& record : contents->records) {
      records_.try_emplace(record.task_key, segments_.size() - 1, record);
    }
  }
  saver_ = std::jthread([this](const std::stop_token& stop) { SaveRegularly(stop); });
}

void Checkpoint::Discard(Segment& segment) {
  fs::remove(segment.file);
  segment.damaged = true;
  ++damaged_;
}

std::optional<Blob> Checkpoint::Find(const Digest& task_key) {
  const auto found = records_.find(task_key);
  if (found == records_.end()) return std::nullopt;
  Segment& segment = segments_[found->second.first];
  if (segment.damaged) return std::nullopt;
  std::optional<Blob> result = ReadSegmentRecord(segment.file, found->second.second);
  segment.wanted = true;
  if (!result) Discard(segment);
  return result;
}

void Checkpoint::Add(const Digest& task_key, const Blob& result) {
  const std::scoped_lock lock(mutex_);
  unsaved_.push_back({task_key, result});
  unsaved_bytes_ += result.Bytes().size();
  if (unsaved_bytes_ >= kSaveBytes) wake_.notify_one();
}

void Checkpoint::SaveRegularly(const std::stop_token& stop) {
  for (bool last = false; !last;) {
    std::unique_lock lock(mutex_);
    wake_.wait_for(lock, stop, kSaveInterval, [&] { return unsaved_bytes_ >= kSaveBytes; });
    last = stop.stop_requested();
    const std::vector<StoredResult> results = std::exchange(unsaved_, {});
    unsaved_bytes_ = 0;
    lock.unlock();
    if (results.empty()) continue;
    try {
      Digest names = bake_id_;
      for (const StoredResult& stored : results) names += stored.task_key;
      ReplaceFile(folder_ / (ToHex(DigestOf(names)) + std::string(kExtension)),
                  EncodeSegment(bake_id_, results));
    } catch (const std::exception&) {
      lock.lock();
      save_error_ = std::current_exception();
    }
  }
}

void Checkpoint::ThrowIfSaveFailed() {
  const std::scoped_lock lock(mutex_);
  if (save_error_) std::rethrow_exception(save_error_);
}

void Checkpoint::Finish() {
  saver_.request_stop();
  saver_.join();
  ThrowIfSaveFailed();
  for (const Segment& segment : segments_) {
    if (!segment.wanted && !segment.damaged) fs::remove(segment.file);
  }
}

}  // namespace bakefarm
