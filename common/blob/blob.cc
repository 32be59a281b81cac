#include "common/blob/blob.h"

#include <absl/strings/escaping.h>
#include <xxhash.h>

#include <fmt/format.h>
#include <iterator>
#include <random>

#include "common/blob/file_digest.h"
#include "common/system/files.h"

namespace bakefarm {

namespace {

Digest DigestFrom(XXH128_hash_t hash) {
  XXH128_canonical_t canonical;
  XXH128_canonicalFromHash(&canonical, hash);
  return {std::begin(canonical.digest), std::end(canonical.digest)};
}

}  // namespace

Digest DigestOf(std::string_view bytes) { return DigestFrom(XXH3_128bits(bytes.data(), bytes.size())); }

Digest DigestOfFile(const std::filesystem::path& file) {
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
  XXH3_128bits_reset(state.get());
  ReadInChunks(file, [&](std::string_view chunk) {
    return XXH3_128bits_update(state.get(), chunk.data(), chunk.size()) == XXH_OK;
  });
  return DigestFrom(XXH3_128bits_digest(state.get()));
}

std::string ToHex(const Digest& digest) { return absl::BytesToHexString(digest); }

std::string RandomHex(size_t digits) {
  std::random_device random;
  std::string hex;
  while (hex.size() < digits) hex += fmt::format("{:08x}", random());
  return hex.substr(0, digits);
}

}  // namespace bakefarm
