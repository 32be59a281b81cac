#pragma once

#include <format>
#include <stdexcept>
#include <utility>

namespace bakefarm {

// The user's scene, settings or flags are at fault. The message names the cause.
class InputError : public std::runtime_error {
 public:
  template <typename... Args>
  explicit InputError(std::format_string<Args...> format, Args&&... args)
      : std::runtime_error(std::format(format, std::forward<Args>(args)...)) {}
};

// The bake was asked to stop.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("stopped") {}
};

}  // namespace bakefarm
