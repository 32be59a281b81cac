#pragma once

#include <optional>
#include <string>

#include "coordinator/bake.h"

namespace bakefarm {

// Shows progress on standard error: a bar on a terminal, and otherwise a plain line now and then.
class ProgressDisplay {
 public:
  explicit ProgressDisplay(std::optional<int> terminal_columns) : columns_(terminal_columns) {}

  // The text to print now, which may be none.
  std::string Update(const ProgressSnapshot& progress);
  // The text that takes the bar away.
  std::string Clear() const { return columns_ ? "\r\x1b[K" : ""; }

 private:
  std::optional<int> columns_;
  size_t stages_printed_ = 0;
  double last_line_seconds_ = 0;
};

std::string Summary(const BakeRequest& request, const BakeReport& report, const ProgressSnapshot& progress);
std::string StatsJson(const BakeReport& report, const ProgressSnapshot& progress);

// Control characters in a name from a scene must not drive the user's terminal.
std::string Printable(std::string text);

}  // namespace bakefarm
