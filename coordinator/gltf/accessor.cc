#include "coordinator/gltf/accessor.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace bakefarm::gltf {
namespace {

double Unit(const Accessor& accessor) {
  if (!accessor.normalized || accessor.component == Component::kFloat) return 1;
  return WithType(accessor.component,
                  []<typename T>(T) { return static_cast<double>(std::numeric_limits<T>::max()); });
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
  return WithType(component, [&]<typename T>(T) {
    Value value{1, 1, 1, 1};
    for (size_t i = 0; i < width; ++i) value[i] = Raw<T>(index * width + i);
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
      const double clamped =
          std::clamp<double>(number * unit, std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max());
      const T stored = static_cast<T>(std::is_integral_v<T> ? std::round(clamped) : number);
      bytes.append(reinterpret_cast<const char*>(&stored), sizeof(T));
    }
  });
}

Accessor Accessor::OfIndices(std::span<const uint32_t> indices) {
  if (!std::ranges::all_of(indices, [](uint32_t index) { return index < UINT16_MAX; })) {
    return Of(indices, Component::kUint32, "SCALAR");
  }
  return Of<uint16_t>(std::vector<uint16_t>(indices.begin(), indices.end()), Component::kUint16, "SCALAR");
}

std::vector<uint32_t> Accessor::Indices() const {
  std::vector<uint32_t> indices(Count());
  WithType(component, [&]<typename T>(T) {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): a negative index is meant to land out of range.
    for (size_t i = 0; i < indices.size(); ++i) indices[i] = static_cast<uint32_t>(Raw<T>(i));
  });
  return indices;
}

}  // namespace bakefarm::gltf
