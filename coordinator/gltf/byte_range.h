#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>

namespace bakefarm::gltf {

// Bytes that are not read until they are asked for, so that a scene can be checked before it is held.
// Whatever throws here throws InputError.
class ByteRange {
 public:
  ByteRange() = default;
  // Refuses a file that is over the limit and, if it `may_change`, any read after it has.
  static ByteRange OfFile(const std::filesystem::path& file, bool may_change);
  static ByteRange Holding(std::string bytes);
  // `make` runs at most once, and must give `size` bytes.
  static ByteRange Deferred(uint64_t size, std::function<std::string()> make);

  uint64_t Size() const { return size_; }
  // Cut short at the end.
  ByteRange Part(uint64_t offset, uint64_t size = UINT64_MAX) const;
  // What this text stands for. It must have no white space.
  ByteRange FromBase64() const;
  std::string Read() const;

 private:
  using Reader = std::function<std::string(uint64_t offset, uint64_t size)>;

  ByteRange(uint64_t size, Reader reader)
      : reader_(std::make_shared<Reader>(std::move(reader))), size_(size) {}

  std::shared_ptr<const Reader> reader_;
  uint64_t offset_ = 0;
  uint64_t size_ = 0;
};

}  // namespace bakefarm::gltf
