#include "coordinator/gltf/accessor.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace bakefarm::gltf {
namespace {

constexpr uint64_t kMostElements = 200'000'000;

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

double Unit(const Accessor& accessor) {
  if (!accessor.normalized || accessor.component == Component::kFloat) return 1;
  return WithType(accessor.component,
                  []<typename T>(T) { return static_cast<double>(std::numeric_limits<T>::max()); });
}

Component ReadComponent(const Element& element) {
  const uint64_t code = element.Whole();
  if (code < 5120 || code > 5126 || code == 5124) {
    element.Fail("is {}, which is not a glTF component type", code);
  }
  return static_cast<Component>(code);
}

// Copies `count` elements out of the buffer view that `source` names.
std::string ReadElements(const Element& root, const Element& source, std::span<const std::string_view> views,
                         uint64_t count, size_t element_size) {
  const uint32_t view = source["bufferView"].IndexInto(root["bufferViews"]);
  const Element stride_element = root["bufferViews"].At(view)["byteStride"];
  const uint64_t stride = stride_element.Whole(element_size);
  if (stride < element_size || stride > 252) {
    stride_element.Fail("is {}, which does not suit elements of {} bytes", stride, element_size);
  }
  const uint64_t offset = source["byteOffset"].Whole(0);
  const uint64_t end = count == 0 ? 0 : offset + (count - 1) * stride + element_size;
  if (end > views[view].size()) {
    source.Fail("needs {} bytes, but bufferViews[{}] has {}", end, view, views[view].size());
  }
  std::string bytes;
  bytes.reserve(count * element_size);
  for (uint64_t i = 0; i < count; ++i) bytes += views[view].substr(offset + i * stride, element_size);
  return bytes;
}

void ApplySparse(const Element& root, const Element& sparse, std::span<const std::string_view> views,
                 Accessor& accessor) {
  const uint64_t count = sparse["count"].Whole();
  Accessor indices{.component = ReadComponent(sparse["indices"]["componentType"])};
  indices.bytes = ReadElements(root, sparse["indices"], views, count, indices.ElementSize());
  const size_t size = accessor.ElementSize();
  const std::string values = ReadElements(root, sparse["values"], views, count, size);
  for (size_t i = 0; i < count; ++i) {
    const double index = indices.Stored(i)[0];
    if (std::isnan(index) || index < 0 || index >= static_cast<double>(accessor.Count())) {
      sparse["indices"].Fail("names element {} of {}", index, accessor.Count());
    }
    accessor.bytes.replace(static_cast<size_t>(index) * size, size, values, i * size, size);
  }
}

}  // namespace

size_t Accessor::Width() const {
  if (type.size() != 4) return type == "SCALAR" ? 1 : 0;
  const size_t side = type[3] - '0';
  if (side < 2 || side > 4) return 0;
  if (type.starts_with("VEC")) return side;
  return type.starts_with("MAT") ? side * side : 0;
}

size_t Accessor::ElementSize() const {
  const size_t size = WithType(component, [](auto zero) { return sizeof(zero); });
  if (type[0] != 'M') return size * Width();
  const size_t side = type[3] - '0';
  return side * ((side * size + 3) / 4 * 4);  // Columns start on multiples of 4.
}

Accessor::Value Accessor::Stored(size_t index) const {
  const size_t width = std::min<size_t>(Width(), 4);
  return WithType(component, [&]<typename T>(T number) {
    Value value{1, 1, 1, 1};
    for (size_t i = 0; i < width; ++i) {
      std::memcpy(&number, &bytes[(index * width + i) * sizeof(T)], sizeof(T));
      value[i] = number;
    }
    return value;
  });
}

Accessor::Value Accessor::Get(size_t index) const {
  Value value = Stored(index);
  if (const double unit = Unit(*this); unit != 1) {
    for (size_t i = 0; i < std::min<size_t>(Width(), 4); ++i) value[i] = std::max(value[i] / unit, -1.0);
  }
  return value;
}

void Accessor::Append(const Value& value) {
  const double unit = Unit(*this);
  WithType(component, [&]<typename T>(T) {
    for (const double number : std::span(value).first(std::min<size_t>(Width(), 4))) {
      const T stored = static_cast<T>(std::is_integral_v<T> ? std::round(number * unit) : number);
      bytes.append(reinterpret_cast<const char*>(&stored), sizeof(T));
    }
  });
}

Accessor ReadAccessor(const Element& root, const Element& accessor, std::span<const std::string_view> views) {
  Accessor result{ReadComponent(accessor["componentType"]), accessor["normalized"].Flag(),
                  accessor["type"].Text()};
  if (result.Width() == 0) accessor["type"].Fail("is \"{}\", which is not a glTF accessor type", result.type);
  const uint64_t count = accessor["count"].Whole();
  if (count > kMostElements) accessor["count"].Fail("is {}, and the limit is {}", count, kMostElements);
  result.bytes = accessor["bufferView"] ? ReadElements(root, accessor, views, count, result.ElementSize())
                                        : std::string(count * result.ElementSize(), '\0');
  if (accessor["sparse"]) ApplySparse(root, accessor["sparse"], views, result);
  return result;
}

}  // namespace bakefarm::gltf
