#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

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
};

// Undoes strides and sparse storage. `views` holds the bytes of each buffer view.
Accessor ReadAccessor(const Element& root, const Element& accessor, std::span<const std::string_view> views);

}  // namespace bakefarm::gltf
