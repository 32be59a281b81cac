#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace bakefarm {

// Replaces what is not UTF-8, which JSON and protocol buffers refuse to hold.
inline std::string ValidUtf8(const std::string& text) {
  using nlohmann::json;
  return json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
}

}  // namespace bakefarm
