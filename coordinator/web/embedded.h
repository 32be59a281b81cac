#pragma once

#include <span>
#include <string_view>

namespace bakefarm {

struct EmbeddedFile {
  std::string_view path;  // As in "/viewer.js".
  std::string_view type;
  std::string_view bytes;
};

// The built pages. web/build.ts writes the definition.
std::span<const EmbeddedFile> EmbeddedFiles();

}  // namespace bakefarm
