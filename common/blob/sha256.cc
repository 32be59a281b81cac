#include "common/blob/sha256.h"

#include <openssl/evp.h>
#include <openssl/sha.h>

#include <array>

#include "common/blob/blob.h"
#include "common/system/files.h"

namespace bakefarm {

Sha256::Sha256() : state_(EVP_MD_CTX_new(), EVP_MD_CTX_free) { EVP_DigestInit(state_.get(), EVP_sha256()); }

Sha256& Sha256::Add(std::string_view bytes) {
  EVP_DigestUpdate(state_.get(), bytes.data(), bytes.size());
  return *this;
}

std::string Sha256::Hex() {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  EVP_DigestFinal(state_.get(), digest.data(), nullptr);
  return ToHex({digest.begin(), digest.end()});
}

std::string Sha256::OfFile(const std::filesystem::path& file) {
  Sha256 hash;
  ReadInChunks(file, [&](std::string_view chunk) {
    hash.Add(chunk);
    return true;
  });
  return hash.Hex();
}

}  // namespace bakefarm
