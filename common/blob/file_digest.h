#pragma once

#include <filesystem>

#include "common/blob/blob.h"

namespace bakefarm {

// DigestOf() its bytes, which it does not hold.
Digest DigestOfFile(const std::filesystem::path& file);

}  // namespace bakefarm
