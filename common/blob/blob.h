#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace bakefarm {

// The 16 bytes of an XXH3-128 hash.
using Digest = std::string;

Digest DigestOf(std::string_view bytes);
std::string ToHex(const Digest& digest);
// For names that must not repeat.
std::string RandomHex(size_t digits);

// Immutable bytes, named by their content. Copies share the bytes.
class Blob {
 public:
  Blob() : Blob(std::string()) {}
  explicit Blob(std::string bytes)
      : digest_(DigestOf(bytes)), bytes_(std::make_shared<const std::string>(std::move(bytes))) {}

  const Digest& Id() const { return digest_; }
  const std::string& Bytes() const { return *bytes_; }

 private:
  Digest digest_;
  std::shared_ptr<const std::string> bytes_;
};

}  // namespace bakefarm
