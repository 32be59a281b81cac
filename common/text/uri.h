#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

namespace bakefarm {

// For a path that may have been written on Windows.
inline std::string WithForwardSlashes(std::string_view path) {
  std::string text(path);
  std::ranges::replace(text, '\\', '/');
  return text;
}

// Undoes percent escapes. A percent sign that starts none stands for itself, as exporters leave them so.
inline std::string Unescape(std::string_view uri) {
  std::string text;
  for (size_t i = 0; i < uri.size(); ++i) {
    const std::string_view digits = uri.substr(i + 1, 2);
    uint8_t byte = 0;
    const bool escape = uri[i] == '%' && digits.size() == 2 &&
                        std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.end();
    text += escape ? static_cast<char>(byte) : uri[i];
    if (escape) i += 2;
  }
  return text;
}

}  // namespace bakefarm
