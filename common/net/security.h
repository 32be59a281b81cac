#pragma once

// Tokens and TLS. Whatever throws here throws InputError, and never quotes a secret.

#include <filesystem>
#include <string>
#include <string_view>

#include "common/net/address.h"

namespace bakefarm {

inline constexpr const char* kClientTokenVariable = "BAKEFARM_CLIENT_TOKEN";
inline constexpr const char* kWorkerTokenVariable = "BAKEFARM_WORKER_TOKEN";
inline constexpr const char* kAuthorizationHeader = "authorization";

// A shared secret, or none.
class Token {
 public:
  // From `file` if one is named, or else from the environment.
  static Token Load(const std::filesystem::path& file, const char* variable);

  explicit operator bool() const { return !secret_.empty(); }
  std::string Header() const { return "Bearer " + secret_; }
  // With no secret, it admits everyone.
  bool Admits(std::string_view header) const;

 private:
  std::string secret_;
};

struct TlsOptions {
  std::filesystem::path authority;  // Vouches for the coordinator. If it is empty, the system's do.
  std::filesystem::path certificate, key;
  bool waived = false;
};

// Throws unless it is safe to listen there.
void CheckExposure(const Address& address, bool has_token, const TlsOptions& tls);

std::string ReadPem(const std::filesystem::path& file);

}  // namespace bakefarm
