#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace bakefarm {

// Names what clients upload. Any build server can compute it, and nobody can forge it.
class Sha256 {
 public:
  Sha256();

  Sha256& Add(std::string_view bytes);
  // Ends the hash.
  std::string Hex();

  static std::string OfFile(const std::filesystem::path& file);

 private:
  std::shared_ptr<evp_md_ctx_st> state_;
};

}  // namespace bakefarm
