#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bakefarm {

struct Address {
  // HOST:PORT, with brackets round an IPv6 host. Throws InputError.
  static Address Parse(std::string_view text);
  static std::vector<Address> ParseList(std::string_view text);

  std::string Text() const;

  std::string host;
  int port = 0;
};

bool IsIpAddress(const std::string& host);
// Only this machine can reach it. No name but localhost is trusted to mean that.
bool IsLoopback(const std::string& host);

}  // namespace bakefarm
