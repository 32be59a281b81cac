#pragma once

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <array>
#include <cmath>
#include <optional>
#include <string_view>
#include <vector>

#include "common/errors.h"

namespace bakefarm {

// The N numbers of a line, which spaces, tabs or commas divide. Nothing for a blank line or a # comment.
// `form` names them for a complaint.
template <size_t N>
std::optional<std::array<double, N>> ParseNumberLine(std::string_view line, size_t number,
                                                     std::string_view form) {
  constexpr double kLargest = 1e9;
  line = absl::StripPrefix(line.substr(0, line.find('#')), "\xEF\xBB\xBF");
  const std::vector<std::string_view> words =
      absl::StrSplit(line, absl::ByAnyChar(" \t\r,"), absl::SkipEmpty());
  if (words.empty()) return std::nullopt;
  std::array<double, N> values{};
  bool sound = words.size() == N;
  for (size_t i = 0; sound && i < N; ++i) {
    sound = absl::SimpleAtod(words[i], &values[i]) && std::abs(values[i]) <= kLargest;
  }
  if (!sound) throw InputError("line {} must be the {} numbers \"{}\", none over 1e9", number, N, form);
  return values;
}

}  // namespace bakefarm
