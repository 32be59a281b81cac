#include "coordinator/checkpoint/segment.h"

#include "common/blob/codec.h"
#include "common/errors.h"
#include "common/system/files.h"
#include "proto/checkpoint.pb.h"

namespace bakefarm {
namespace {

constexpr std::string_view kMagic = "bakefarm";
constexpr size_t kChecksumSize = 16;
constexpr size_t kHeaderSize = kMagic.size() + kChecksumSize + sizeof(uint64_t);

}  // namespace

std::string EncodeSegment(const Digest& bake_id, std::span<const StoredResult> results) {
  pb::SegmentIndex index;
  index.set_format_version(kCheckpointFormat);
  index.set_bake_id(bake_id);
  size_t payload_size = 0;
  for (const auto& [key, result] : results) {
    pb::SegmentIndex::Record& record = *index.add_records();
    record.set_task_key(key);
    record.set_result_digest(result.Id());
    record.set_size_bytes(result.Bytes().size());
    payload_size += result.Bytes().size();
  }
  const std::string index_bytes = index.SerializeAsString();
  std::string bytes =
      std::string(kMagic) + DigestOf(index_bytes) + EncodeBytes(uint64_t{index_bytes.size()}) + index_bytes;
  bytes.reserve(bytes.size() + payload_size);
  for (const StoredResult& stored : results) bytes += stored.result.Bytes();
  return bytes;
}

std::optional<SegmentContents> ReadSegmentIndex(const std::filesystem::path& file) {
  const uint64_t file_size = std::filesystem::file_size(file);
  const std::string header = ReadFilePart(file, 0, kHeaderSize);
  if (header.size() < kHeaderSize || !header.starts_with(kMagic)) return std::nullopt;
  const auto index_size = Decode<uint64_t>(std::string_view(header).substr(kMagic.size() + kChecksumSize));
  if (index_size > file_size) return std::nullopt;
  const std::string index_bytes = ReadFilePart(file, kHeaderSize, index_size);
  pb::SegmentIndex index;
  if (DigestOf(index_bytes) != header.substr(kMagic.size(), kChecksumSize) ||
      !index.ParseFromString(index_bytes)) {
    return std::nullopt;
  }
  if (index.format_version() > kCheckpointFormat) {
    throw InputError(
        "{}: this checkpoint has format {}, from a later bakefarm. Upgrade, or bake into another folder",
        file.string(), index.format_version());
  }

  SegmentContents contents{.bake_id = index.bake_id()};
  uint64_t offset = kHeaderSize + index_size;
  for (const pb::SegmentIndex::Record& record : index.records()) {
    if (record.size_bytes() > file_size) return std::nullopt;
    contents.records.push_back({record.task_key(), record.result_digest(), offset, record.size_bytes()});
    offset += record.size_bytes();
  }
  if (offset != file_size) return std::nullopt;
  return contents;
}

std::optional<Blob> ReadSegmentRecord(const std::filesystem::path& file, const SegmentRecord& record) {
  Blob blob(ReadFilePart(file, record.offset, record.size));
  if (blob.Id() != record.result_digest) return std::nullopt;
  return blob;
}

}  // namespace bakefarm
