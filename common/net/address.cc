#include "common/net/address.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <arpa/inet.h>

#include <algorithm>

#include "common/errors.h"

namespace bakefarm {

Address Address::Parse(std::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  const size_t colon = std::min(text.rfind(':'), text.size());
  std::string_view host = text.substr(0, colon);
  const bool bracketed = absl::ConsumePrefix(&host, "[") && absl::ConsumeSuffix(&host, "]");
  Address address{absl::AsciiStrToLower(host)};
  const auto plain = [](char c) { return absl::ascii_isalnum(c) || c == '.' || c == '-' || c == '_'; };
  if (host.empty() || !(bracketed ? IsIpAddress(address.host) : std::ranges::all_of(host, plain)) ||
      colon == text.size() || !absl::SimpleAtoi(text.substr(colon + 1), &address.port) || address.port < 0 ||
      address.port > UINT16_MAX) {
    throw InputError("\"{}\" is not HOST:PORT, such as 127.0.0.1:7700", text);
  }
  return address;
}

std::vector<Address> Address::ParseList(std::string_view text) {
  std::vector<Address> addresses;
  for (const std::string_view item : absl::StrSplit(text, ',')) addresses.push_back(Parse(item));
  return addresses;
}

std::string Address::Text() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

bool IsIpAddress(const std::string& host) {
  in6_addr parsed{};
  return inet_pton(AF_INET, host.c_str(), &parsed) == 1 || inet_pton(AF_INET6, host.c_str(), &parsed) == 1;
}

bool IsLoopback(const std::string& host) {
  return host == "localhost" || host == "::1" || (host.starts_with("127.") && IsIpAddress(host));
}

}  // namespace bakefarm
