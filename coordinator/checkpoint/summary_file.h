#pragma once

#include "common/system/files.h"
#include "common/version.h"
#include "coordinator/checkpoint/checkpoint.h"

namespace bakefarm {

// A value in a file of its own in the checkpoint's folder. The stored blobs in it are kept in the segments.
// It is a segment with one result, whose key says which build can read it.

inline Digest SummaryKey() { return DigestOf(std::to_string(kTaskRevision)); }

template <typename T>
void WriteSummaryFile(const std::filesystem::path& file, const T& value) {
  const std::array results = {StoredResult{SummaryKey(), Encode(value)}};
  ReplaceFile(file, EncodeSegment("", results));
}

// Nothing if it is missing or corrupt, or if another build wrote it.
template <typename T>
std::optional<T> ReadSummaryFile(const std::filesystem::path& file) {
  if (!std::filesystem::is_regular_file(file)) return std::nullopt;
  const std::optional<SegmentContents> contents = ReadSegmentIndex(file);
  if (!contents || contents->records.size() != 1 || contents->records[0].task_key != SummaryKey()) {
    return std::nullopt;
  }
  const std::optional<Blob> blob = ReadSegmentRecord(file, contents->records[0]);
  return blob ? std::optional(Decode<T>(*blob)) : std::nullopt;
}

template <typename T>
void SaveSummary(Checkpoint& checkpoint, const std::string& name, T& value) {
  checkpoint.Keep(StoredBlobsOf(value));
  WriteSummaryFile(checkpoint.Folder() / name, value);
}

// Nothing also if any of its blobs is missing or corrupt.
template <typename T>
std::optional<T> LoadSummary(Checkpoint& checkpoint, const std::string& name) {
  std::optional<T> value = ReadSummaryFile<T>(checkpoint.Folder() / name);
  if (value && !checkpoint.Restore(StoredBlobsOf(*value))) return std::nullopt;
  return value;
}

}  // namespace bakefarm
