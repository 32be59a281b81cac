#include "coordinator/gltf/byte_range.h"

#include <absl/strings/escaping.h>

#include <algorithm>

#include "common/errors.h"
#include "common/system/files.h"
#include "coordinator/import/limits.h"

namespace bakefarm::gltf {

ByteRange ByteRange::OfFile(const std::filesystem::path& file, bool may_change) {
  const auto written = std::filesystem::last_write_time(file);
  const uint64_t file_size = std::filesystem::file_size(file);
  if (file_size > limits::kFileBytes) {
    throw InputError("{} has {} bytes, and the limit is {} GiB", file.filename().string(), file_size,
                     limits::kFileBytes >> 30U);
  }
  return {file_size, [file, may_change, written](uint64_t offset, uint64_t size) {
            try {
              std::string bytes = ReadFilePart(file, offset, size);
              if (bytes.size() < size || (may_change && std::filesystem::last_write_time(file) != written)) {
                throw InputError("{} changed while it was in use. Run the same command again", file.string());
              }
              return bytes;
            } catch (const std::system_error& error) {
              throw InputError("{} cannot be read: {}", file.string(), error.code().message());
            }
          }};
}

ByteRange ByteRange::Holding(std::string bytes) {
  const uint64_t whole = bytes.size();
  return {whole,
          [held = std::move(bytes)](uint64_t offset, uint64_t size) { return held.substr(offset, size); }};
}

ByteRange ByteRange::Deferred(uint64_t size, std::function<std::string()> make) {
  return {size, [make = std::move(make), held = std::string()](uint64_t offset, uint64_t wanted) mutable {
            if (held.empty()) held = make();
            return held.substr(offset, wanted);
          }};
}

ByteRange ByteRange::Part(uint64_t offset, uint64_t size) const {
  ByteRange part = *this;
  offset = std::min(offset, size_);
  part.offset_ += offset;
  part.size_ = std::min(size, size_ - offset);
  return part;
}

ByteRange ByteRange::FromBase64() const {
  const std::string tail = Part(size_ - std::min<uint64_t>(size_, 2)).Read();
  const uint64_t digits = size_ - std::ranges::count(tail, '=');
  return {
      digits * 3 / 4, [text = Part(0, digits)](uint64_t offset, uint64_t size) {
        const uint64_t skipped = offset % 3;
        std::string bytes;
        if (!absl::Base64Unescape(text.Part(offset / 3 * 4, (skipped + size + 2) / 3 * 4).Read(), &bytes) ||
            bytes.size() < skipped + size) {
          throw InputError("a data URI is not valid base64");
        }
        bytes.erase(0, skipped).resize(size);
        return bytes;
      }};
}

std::string ByteRange::Read() const { return size_ == 0 ? std::string() : (*reader_)(offset_, size_); }

}  // namespace bakefarm::gltf
