#pragma once

#include <fmt/format.h>
#include <grpcpp/support/status_code_enum.h>

#include <stdexcept>

namespace bakefarm {

// The farm will not do what a client asks.
class Refusal : public std::runtime_error {
 public:
  template <typename... Args>
  Refusal(grpc::StatusCode code, fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)), code_(code) {}

  grpc::StatusCode Code() const { return code_; }

 private:
  grpc::StatusCode code_;
};

}  // namespace bakefarm
