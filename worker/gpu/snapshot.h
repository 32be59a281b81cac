#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <tuple>
#include <type_traits>
#include <vector>

namespace bakefarm {

// A value and all that its vectors hold, in one run of bytes that can be moved to any address. The GPU so
// reads the very types that the processor does. The copy is only ever read, and is never destroyed.
//
// A struct that holds vectors lists all its members in `static auto Fields(auto& self)`.
class Snapshot {
 public:
  Snapshot() = default;
  template <typename T>
  explicit Snapshot(const T& value) {
    Follow(value, Append(&value, sizeof(T)));
  }

  std::span<const std::byte> Bytes() const { return std::as_bytes(std::span(lines_)); }

  // Makes the bytes right for a copy of them at this address, which is aligned to 64.
  void PlaceAt(const void* address) {
    const auto wanted = reinterpret_cast<uintptr_t>(address);
    for (const uint64_t pointer : pointers_) Shift(pointer, wanted - address_);
    address_ = wanted;
  }

  template <typename T>
  const T& Open() {
    PlaceAt(lines_.data());
    return *reinterpret_cast<const T*>(lines_.data());
  }

  static auto Fields(auto& self) { return std::tie(self.lines_, self.pointers_, self.address_); }

 private:
  struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
  };

  static constexpr size_t kVectorBytes = sizeof(std::vector<int>);
  static_assert(kVectorBytes == 3 * sizeof(uintptr_t), "a vector must be three pointers into its storage");

  std::byte* At(size_t offset) { return reinterpret_cast<std::byte*>(lines_.data()) + offset; }

  size_t Append(const void* from, size_t size) {
    const size_t offset = Bytes().size();
    lines_.resize(lines_.size() + (size + sizeof(Line) - 1) / sizeof(Line));
    if (size > 0) std::memcpy(At(offset), from, size);
    return offset;
  }

  void Shift(size_t pointer, uintptr_t by) {
    uintptr_t value = 0;
    std::memcpy(&value, At(pointer), sizeof value);
    value += by;
    std::memcpy(At(pointer), &value, sizeof value);
  }

  // Appends what a value points to, given where its own bytes are.
  template <typename T>
  void Follow(const std::vector<T>& items, size_t offset) {
    const size_t storage = Append(static_cast<const void*>(items.data()), items.size() * sizeof(T));
    for (size_t pointer = offset; pointer < offset + kVectorBytes; pointer += sizeof(uintptr_t)) {
      Shift(pointers_.emplace_back(pointer), storage - reinterpret_cast<uintptr_t>(items.data()));
    }
    if constexpr (!std::is_trivially_copyable_v<T>) {
      for (size_t i = 0; i < items.size(); ++i) Follow(items[i], storage + i * sizeof(T));
    }
  }

  template <typename T>
  void Follow(const T& value, size_t offset) {
    if constexpr (!std::is_trivially_copyable_v<T>) {
      const auto within = [&](const auto& field) {
        return reinterpret_cast<uintptr_t>(&field) - reinterpret_cast<uintptr_t>(&value);
      };
      std::apply(
          [&]<typename... Field>(const Field&... fields) {
            static_assert(sizeof(T) - (sizeof(Field) + ...) < kVectorBytes, "Fields() leaves a member out");
            (Follow(fields, offset + within(fields)), ...);
          },
          T::Fields(value));
    }
  }

  std::vector<Line> lines_;
  std::vector<uint64_t> pointers_;  // Where each is.
  uint64_t address_ = 0;            // That they are right for.
};

}  // namespace bakefarm
