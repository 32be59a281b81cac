#include "common/settings/values.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/time/time.h>

#include <vector>

#include "common/errors.h"

namespace bakefarm {
namespace {

constexpr std::string_view kSizePrefixes = "KMGTP";

}  // namespace

uint64_t ParseSize(std::string_view text) {
  const std::string upper = absl::AsciiStrToUpper(text);
  std::string_view number = absl::StripAsciiWhitespace(upper);
  if (!absl::ConsumeSuffix(&number, "IB")) absl::ConsumeSuffix(&number, "B");
  const size_t prefix = number.empty() ? std::string_view::npos : kSizePrefixes.find(number.back());
  if (prefix != std::string_view::npos) number.remove_suffix(1);
  double value = 0;
  const bool parsed = absl::SimpleAtod(number, &value);
  value *= std::pow(1024.0, static_cast<double>(prefix + 1));
  if (!parsed || !(value >= 0 && value <= 0x1p62)) {
    throw InputError("\"{}\" is not a size, such as 2GiB", text);
  }
  return static_cast<uint64_t>(value);
}

std::string SizeText(uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} bytes", bytes);
  auto value = static_cast<double>(bytes) / 1024;
  size_t prefix = 0;
  for (; value >= 999.5 && prefix + 1 < kSizePrefixes.size(); ++prefix) value /= 1024;
  return fmt::format("{:.3g} {}iB", value, kSizePrefixes[prefix]);
}

Duration ParseDuration(std::string_view text) {
  absl::Duration duration;
  double days = 0;
  if (text.ends_with('d') && absl::SimpleAtod(text.substr(0, text.size() - 1), &days)) {
    duration = absl::Hours(24 * days);
  } else {
    absl::ParseDuration(text, &duration);
  }
  if (duration <= absl::ZeroDuration() || duration > absl::Hours(24 * 36500)) {
    throw InputError("\"{}\" is not a length of time, such as 30s, 12h or 7d", text);
  }
  return absl::ToChronoNanoseconds(duration);
}

bool ParseSwitch(std::string_view text) {
  bool value = absl::EqualsIgnoreCase(text, "on");
  if (!value && !absl::EqualsIgnoreCase(text, "off") && !absl::SimpleAtob(text, &value)) {
    throw InputError("\"{}\" is neither true nor false", text);
  }
  return value;
}

bool IsDaylight(std::string_view text) {
  return absl::EqualsIgnoreCase(absl::StripAsciiWhitespace(text), "daylight");
}

std::optional<Rgb> ParseColor(std::string_view text) {
  constexpr float kBrightest = 1e12F;
  const std::vector<std::string_view> parts = absl::StrSplit(text, ',');
  Rgb color;
  for (int i = 0; i < 3; ++i) {
    if (parts.size() != 3 || !absl::SimpleAtof(parts[i], &color[i]) ||
        !(color[i] >= 0 && color[i] <= kBrightest)) {
      return std::nullopt;
    }
  }
  return color;
}

}  // namespace bakefarm
