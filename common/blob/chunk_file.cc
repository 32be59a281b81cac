#include "common/blob/chunk_file.h"

namespace bakefarm {
namespace {

constexpr uint32_t kChunkFileVersion = 1;
constexpr size_t kWordBytes = 4;

}  // namespace

ChunkWriter::ChunkWriter(std::string_view magic)
    : bytes_(std::string(magic) + EncodeBytes(kChunkFileVersion)) {}

void ChunkWriter::AddBytes(std::string_view tag, std::string_view bytes) {
  const size_t padding = (kWordBytes - bytes.size() % kWordBytes) % kWordBytes;
  if (bytes.size() + padding > UINT32_MAX) throw InputError("one tile's {} data would be over 4 GiB", tag);
  bytes_.append(tag).append(EncodeBytes(static_cast<uint32_t>(bytes.size() + padding)));
  bytes_.append(bytes).append(padding, '\0');
}

ChunkReader::ChunkReader(std::string_view magic, std::string_view bytes) {
  const auto take = [&](size_t size) {
    if (size > bytes.size()) throw InputError("is cut short. Bake it again");
    const std::string_view taken = bytes.substr(0, size);
    bytes.remove_prefix(size);
    return taken;
  };
  if (take(kWordBytes) != magic) throw InputError("does not start with {}", magic);
  if (const auto version = Decode<uint32_t>(take(kWordBytes)); version != kChunkFileVersion) {
    throw InputError("has version {}, and this bakefarm reads version {}", version, kChunkFileVersion);
  }
  while (!bytes.empty()) {
    const std::string_view tag = take(kWordBytes);
    chunks_.emplace(tag, take(Decode<uint32_t>(take(kWordBytes))));
  }
}

std::string_view ChunkReader::Bytes(std::string_view tag) const {
  const auto found = chunks_.find(tag);
  if (found == chunks_.end()) throw InputError("has no {} chunk. Bake it again", tag);
  return found->second;
}

}  // namespace bakefarm
