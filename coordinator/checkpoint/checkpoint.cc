#include "coordinator/checkpoint/checkpoint.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/system/files.h"

namespace bakefarm {
namespace {

namespace fs = std::filesystem;

constexpr size_t kNameLength = 32;  // A digest in hexadecimal.
constexpr auto kSaveInterval = std::chrono::seconds(1);
constexpr size_t kSaveBytes = size_t{16} * 1024 * 1024;

}  // namespace

Checkpoint::Checkpoint(fs::path folder, Digest bake_id)
    : folder_(std::move(folder)), bake_id_(std::move(bake_id)) {
  fs::create_directory(folder_);
  for (const fs::path& file : fs::directory_iterator(folder_)) {
    if (file.filename().string().find(kSegmentExtension) != kNameLength) continue;  // Not ours.
    if (file.extension() == FileTransaction::kStagedExtension) fs::remove(file);    // Left by a crash.
    if (file.extension() == kSegmentExtension) Open(file, false);
  }
  saver_ = std::jthread([this](const std::stop_token& stop) { SaveRegularly(stop); });
}

// A segment of kept blobs belongs to no bake.
void Checkpoint::Open(const fs::path& file, bool just_written) {
  const std::optional<SegmentContents> contents = ReadSegmentIndex(file);
  const std::scoped_lock lock(mutex_);
  // A bake at a lower quality leaves the samples of a higher one in place.
  segments_.push_back({file, contents && contents->bake_id == bake_id_});
  if (!contents) return Discard(segments_.size() - 1);
  for (const SegmentRecord& record : contents->records) {
    if (just_written) sound_.emplace(segments_.size() - 1, record.offset);
    (contents->bake_id.empty() ? kept_ : results_)
        .insert_or_assign(record.task_key, Place{segments_.size() - 1, record});
  }
}

void Checkpoint::Discard(size_t segment) {
  if (std::exchange(segments_[segment].damaged, true)) return;
  fs::remove(segments_[segment].file);
  ++damaged_;
}

std::optional<Checkpoint::Place> Checkpoint::Locate(const Index& index, const Digest& key) {
  const std::scoped_lock lock(mutex_);
  const auto found = index.find(key);
  if (found == index.end() || segments_[found->second.segment].damaged) return std::nullopt;
  return found->second;
}

// Under the lock, so that no other thread discards the file meanwhile.
std::optional<Blob> Checkpoint::Read(const Place& place) {
  const std::scoped_lock lock(mutex_);
  if (segments_[place.segment].damaged) return std::nullopt;
  std::optional<Blob> result = ReadSegmentRecord(segments_[place.segment].file, place.record);
  if (!result) Discard(place.segment);
  return result;
}

StoredBlob Checkpoint::Reader(const Place& place) {
  const std::scoped_lock lock(mutex_);
  return {
      place.record.result_digest, place.record.size, [file = segments_[place.segment].file, place] {
        if (std::optional<Blob> blob = ReadSegmentRecord(file, place.record)) return *blob;
        throw std::runtime_error(fmt::format("{}: was damaged during the bake. Run it again", file.string()));
      }};
}

std::optional<Blob> Checkpoint::Find(const Digest& task_key) {
  const std::optional<Place> place = Locate(results_, task_key);
  if (!place) return std::nullopt;
  std::optional<Blob> result = Read(*place);
  const std::scoped_lock lock(mutex_);
  segments_[place->segment].wanted = true;
  return result;
}

void Checkpoint::Add(const Digest& task_key, const Blob& result) {
  const std::scoped_lock lock(mutex_);
  unsaved_.push_back({task_key, result});
  unsaved_bytes_ += result.Bytes().size();
  if (unsaved_bytes_ >= kSaveBytes) wake_.notify_one();
}

fs::path Checkpoint::Write(const Digest& bake_id, std::span<const StoredResult> results) const {
  Digest names = bake_id;
  for (const StoredResult& stored : results) names += stored.task_key;
  fs::path file = folder_ / (ToHex(DigestOf(names)) + std::string(kSegmentExtension));
  ReplaceFile(file, EncodeSegment(bake_id, results));
  return file;
}

void Checkpoint::Keep(std::span<StoredBlob* const> blobs) {
  const std::scoped_lock one_at_a_time(keeping_);
  for (const StoredBlob* blob : blobs) {
    Holds(blob->Id());
  }  // One that is spoilt takes its segment's others along.
  std::vector<StoredResult> batch;
  std::set<Digest> taken;
  size_t bytes = 0;
  for (size_t i = 0; i < blobs.size(); ++i) {
    if (!Holds(blobs[i]->Id()) && taken.insert(blobs[i]->Id()).second) {
      batch.push_back({blobs[i]->Id(), blobs[i]->Load()});
      bytes += blobs[i]->Size();
    }
    if (batch.empty() || (bytes < kSaveBytes && i + 1 < blobs.size())) continue;
    Open(Write("", std::exchange(batch, {})), true);
    bytes = 0;
  }
  for (StoredBlob* blob : blobs) {
    if (const std::optional<Place> place = Locate(kept_, blob->Id())) *blob = Reader(*place);
  }
}

// Reads each blob the first time, as the disk may have spoilt it.
bool Checkpoint::Holds(const Digest& id) {
  const std::optional<Place> place = Locate(kept_, id);
  return place && (!sound_.emplace(place->segment, place->record.offset).second || Read(*place));
}

bool Checkpoint::Restore(std::span<StoredBlob* const> blobs) {
  const std::scoped_lock one_at_a_time(keeping_);
  return std::ranges::all_of(blobs, [&](StoredBlob* blob) {
    const std::optional<Place> place = Holds(blob->Id()) ? Locate(kept_, blob->Id()) : std::nullopt;
    if (place) *blob = Reader(*place);
    return place.has_value();
  });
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
      Write(bake_id_, results);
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

void Checkpoint::Flush() {
  saver_ = {};
  ThrowIfSaveFailed();
}

void Checkpoint::Tidy(std::span<StoredBlob* const> needed) {
  for (const StoredBlob* blob : needed) {
    if (const std::optional<Place> place = Locate(kept_, blob->Id())) segments_[place->segment].wanted = true;
  }
  for (const Segment& segment : segments_) {
    if (!segment.wanted && !segment.damaged) fs::remove(segment.file);
  }
}

void Checkpoint::Erase() {
  {
    const std::scoped_lock lock(mutex_);
    unsaved_.clear();
  }
  saver_ = {};
  fs::remove_all(folder_);
}

}  // namespace bakefarm
