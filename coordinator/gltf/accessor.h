#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "coordinator/gltf/element.h"

namespace bakefarm::gltf {

enum class Component : uint16_t {
  kInt8 = 5120,
  kUint8 = 5121,
  kInt16 = 5122,
  kUint16 = 5123,
  kUint32 = 5125,
  kFloat = 5126
};

// Returns `use(zero)` for a zero of the component's C++ type.
template <typename Use>
auto WithType(Component component, Use use) {
  switch (component) {
    case Component::kInt8:
      return use(int8_t{});
    case Component::kUint8:
      return use(uint8_t{});
    case Component::kInt16:
      return use(int16_t{});
    case Component::kUint16:
      return use(uint16_t{});
    case Component::kUint32:
      return use(uint32_t{});
    case Component::kFloat:
      break;
  }
  return use(float{});
}

// An accessor's values, tightly packed, in their stored type.
struct Accessor {
  using Value = std::array<double, 4>;

  Component component = Component::kFloat;
  bool normalized = false;
  std::string type = "SCALAR";
  std::string bytes;

  size_t Width() const;  // Components in an element; 0 if the type is unknown.
  size_t ElementSize() const;
  size_t Count() const { return bytes.size() / ElementSize(); }
  std::string_view BytesOf(size_t index) const {
    return std::string_view(bytes).substr(index * ElementSize(), ElementSize());
  }
  Accessor EmptyLike() const { return {component, normalized, type}; }

  // These are for scalars and vectors. Get() and Append() apply `normalized`; missing components read as 1.
  Value Stored(size_t index) const;
  Value Get(size_t index) const;
  void Append(const Value& value);

  // The component at `position`, counted over all elements. T must be the stored type.
  template <typename T>
  T Raw(size_t position) const {
    T number;
    std::memcpy(&number, bytes.data() + position * sizeof(T), sizeof(T));
    return number;
  }
  template <typename T>
  static Accessor Of(std::span<const T> values, Component component, std::string type) {
    return {component,
            false,
            std::move(type),
            {reinterpret_cast<const char*>(values.data()), values.size_bytes()}};
  }
  // In the narrowest type that graphics cards take.
  static Accessor OfIndices(std::span<const uint32_t> indices);
  std::vector<uint32_t> Indices() const;
};

}  // namespace bakefarm::gltf
