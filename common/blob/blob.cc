#include "common/blob/blob.h"

#include <absl/strings/escaping.h>
#include <xxhash.h>

#include <fmt/format.h>
#include <iterator>
#include <random>

namespace bakefarm {

Digest DigestOf(std::string_view bytes) {
  XXH128_canonical_t canonical;
  XXH128_canonicalFromHash(&canonical, XXH3_128bits(bytes.data(), bytes.size()));
  return {std::begin(canonical.digest), std::end(canonical.digest)};
}

std::string ToHex(const Digest& digest) { return absl::BytesToHexString(digest); }

std::string RandomHex(size_t digits) {
  std::random_device random;
  std::string hex;
  while (hex.size() < digits) hex += fmt::format("{:08x}", random());
  return hex.substr(0, digits);
}

}  // namespace bakefarm
