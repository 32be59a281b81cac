#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/blob/blob.h"

namespace bakefarm {

inline constexpr uint32_t kCheckpointFormat = 1;

inline constexpr std::string_view kSegmentExtension = ".segment";

struct StoredResult {
  Digest task_key;
  Blob result;
};

struct SegmentRecord {
  Digest task_key;
  Digest result_digest;
  uint64_t offset = 0;
  uint64_t size = 0;
};

struct SegmentContents {
  Digest bake_id;
  std::vector<SegmentRecord> records;
};

// proto/checkpoint.proto gives the format.
std::string EncodeSegment(const Digest& bake_id, std::span<const StoredResult> results);

// Reads only the index. Gives nothing if the file is truncated or its index is corrupt, and throws
// InputError if a later release wrote it.
std::optional<SegmentContents> ReadSegmentIndex(const std::filesystem::path& file);

// Gives nothing if the bytes fail their checksum.
std::optional<Blob> ReadSegmentRecord(const std::filesystem::path& file, const SegmentRecord& record);

}  // namespace bakefarm
