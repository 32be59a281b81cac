#include "common/net/security.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/strip.h>
#include <openssl/crypto.h>

#include <algorithm>

#include "common/errors.h"
#include "common/system/files.h"
#include "common/system/process.h"

namespace bakefarm {

Token Token::Load(const std::filesystem::path& file, const char* variable) {
  const std::optional<std::string> text = file.empty() ? EnvironmentValue(variable) : ReadUsersFile(file);
  Token token;
  if (!text) return token;
  token.secret_ = absl::StripAsciiWhitespace(absl::StripPrefix(*text, kByteOrderMark));
  constexpr size_t kShortest = 16;
  if (token.secret_.size() < kShortest || !std::ranges::all_of(token.secret_, absl::ascii_isgraph)) {
    throw InputError(
        "{}: a token is one word of at least {} ASCII characters. Make one with: openssl rand -hex 32",
        file.empty() ? variable : file.string(), kShortest);
  }
  return token;
}

bool Token::Admits(std::string_view header) const {
  const std::string wanted = Header();
  return !*this ||
         (header.size() == wanted.size() && CRYPTO_memcmp(header.data(), wanted.data(), wanted.size()) == 0);
}

void CheckExposure(const Address& address, bool has_token, const TlsOptions& tls) {
  if (IsLoopback(address.host)) return;
  if (!has_token) {
    throw InputError(
        "other machines can reach {}, so it needs tokens. Set {} and {}, or name files that hold them",
        address.Text(), kClientTokenVariable, kWorkerTokenVariable);
  }
  if (tls.certificate.empty() && !tls.waived) {
    throw InputError("other machines can reach {}, so it needs --tls-cert and --tls-key, or else --no-tls",
                     address.Text());
  }
}

std::string ReadPem(const std::filesystem::path& file) {
  std::string text = ReadUsersFile(file);
  if (!absl::StrContains(text, "-----BEGIN ")) throw InputError("{}: is not a PEM file", file.string());
  return text;
}

}  // namespace bakefarm
