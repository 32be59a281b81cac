#pragma once

#include <cstddef>

namespace bakefarm {

// Asks for every cache line of a value, ahead of its use.
template <typename T>
void Prefetch(const T& value) {
  constexpr size_t kLine = 64;
  const auto* bytes = reinterpret_cast<const char*>(&value);
  for (size_t byte = 0; byte < sizeof(T); byte += kLine) __builtin_prefetch(bytes + byte);
  __builtin_prefetch(bytes + sizeof(T) - 1);
}

}  // namespace bakefarm
