#pragma once

#include <span>
#include <variant>

#include "coordinator/bake.h"

namespace bakefarm {

enum ExitCode : uint8_t { kSuccess = 0, kFailure = 1, kBadInput = 2 };

struct BakeCommand {
  BakeRequest request;
  int threads = 1;
  bool quiet = false;
  std::filesystem::path stats_file;  // Empty for none.
};

// Gives an exit code instead if it has printed help, the version or an error.
std::variant<BakeCommand, ExitCode> ParseCommandLine(std::span<const char* const> arguments);

}  // namespace bakefarm
