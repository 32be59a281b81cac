#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string_view>
#include <utility>

namespace bakefarm {

// The user's scene, settings or flags are at fault. The message names the cause.
class InputError : public std::runtime_error {
 public:
  template <typename... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// Returns `work()`, and puts `culprit` before any complaint about the input.
template <typename Work>
decltype(auto) Blaming(std::string_view culprit, Work work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError("{}: {}", culprit, error.what());
  }
}

// The bake was asked to stop.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("stopped") {}
};

}  // namespace bakefarm
