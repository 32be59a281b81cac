#pragma once

// Turns plain data into a blob and back, at the speed of memcpy.
//
// A trivially copyable type is stored as it lies in memory, and must have no padding, or equal
// values would get different digests. Vectors and strings get a length. Any other struct lists its
// members in `static auto Fields(auto& self)`.

#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "common/blob/blob.h"

namespace bakefarm {
namespace codec {

template <typename T>
concept Flat = std::is_trivially_copyable_v<T>;
template <typename T>
concept Sequence = requires(T sequence) { sequence.resize(0); };

// Calls `emit(pointer, size)` for each run of bytes.
template <typename T, typename Emit>
void Write(const T& value, const Emit& emit) {
  if constexpr (Flat<T>) {
    emit(&value, sizeof(T));
  } else if constexpr (Sequence<T>) {
    Write(uint64_t{value.size()}, emit);
    if constexpr (Flat<typename T::value_type>) {
      emit(value.data(), value.size() * sizeof(typename T::value_type));
    } else {
      for (const auto& item : value) Write(item, emit);
    }
  } else {
    std::apply([&](const auto&... fields) { (Write(fields, emit), ...); }, T::Fields(value));
  }
}

inline void Require(bool holds) {
  if (!holds) throw std::runtime_error("a blob does not have the layout that its reader expects");
}

inline void Take(std::string_view& bytes, void* into, size_t size) {
  Require(size <= bytes.size());
  if (size > 0) std::memcpy(into, bytes.data(), size);
  bytes.remove_prefix(size);
}

template <typename T>
void Read(std::string_view& bytes, T& value) {
  if constexpr (Flat<T>) {
    Take(bytes, &value, sizeof(T));
  } else if constexpr (Sequence<T>) {
    uint64_t count = 0;
    Read(bytes, count);
    Require(count <= bytes.size());
    value.resize(count);
    if constexpr (Flat<typename T::value_type>) {
      Take(bytes, value.data(), count * sizeof(typename T::value_type));
    } else {
      for (auto& item : value) Read(bytes, item);
    }
  } else {
    std::apply([&](auto&... fields) { (Read(bytes, fields), ...); }, T::Fields(value));
  }
}

}  // namespace codec

template <typename T>
std::string EncodeBytes(const T& value) {
  size_t total = 0;
  codec::Write(value, [&](const void*, size_t size) { total += size; });
  std::string bytes;
  bytes.reserve(total);
  codec::Write(value,
               [&](const void* data, size_t size) { bytes.append(static_cast<const char*>(data), size); });
  return bytes;
}

template <typename T>
Blob Encode(const T& value) {
  return Blob(EncodeBytes(value));
}

template <typename T>
T Decode(std::string_view bytes) {
  T value{};
  codec::Read(bytes, value);
  codec::Require(bytes.empty());
  return value;
}

template <typename T>
T Decode(const Blob& blob) {
  return Decode<T>(blob.Bytes());
}

}  // namespace bakefarm
