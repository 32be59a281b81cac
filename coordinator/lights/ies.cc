#include "coordinator/lights/ies.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>

#include <algorithm>

#include "common/errors.h"
#include "common/system/files.h"

namespace bakefarm {
namespace {

constexpr double kMostIesAngles = 10'000;
constexpr double kMostCandela = 1e12;

class IesReader {
 public:
  explicit IesReader(std::string_view text) : rest_(text) {}

  // Returns what follows TILT= on its line.
  std::string_view SkipKeywords() {
    while (!rest_.empty()) {
      std::string_view line = absl::StripAsciiWhitespace(TakeUntil("\r\n"));
      if (!absl::StartsWithIgnoreCase(line, "TILT")) continue;
      line = absl::StripLeadingAsciiWhitespace(line.substr(4));
      if (absl::ConsumePrefix(&line, "=")) return absl::StripAsciiWhitespace(line);
    }
    throw InputError("is not an IES file in ASCII or UTF-8: it has no TILT= line");
  }

  double Number(std::string_view what, double low = -kMostCandela, double high = kMostCandela) {
    std::string_view word;
    while (word.empty() && !rest_.empty()) word = TakeUntil(" ,\t\r\n\x1a");  // The last ends DOS files.
    if (word.empty()) throw InputError("is cut short: {} is missing", what);
    double value = 0;
    if (!absl::SimpleAtod(word, &value) || !(value >= low && value <= high)) {
      throw InputError("has \"{}\" for {}, which must be a number from {} to {}",
                       absl::CEscape(word.substr(0, 20)), what, low, high);
    }
    return value;
  }

  size_t Whole(std::string_view what, double low, double high) {
    const double value = Number(what, low, high);
    if (value != std::floor(value)) throw InputError("has {} for {}, which must be whole", value, what);
    return static_cast<size_t>(value);
  }

  void Skip(size_t count, std::string_view what) {
    for (size_t i = 0; i < count; ++i) Number(what);
  }

  std::vector<float> Angles(size_t count, std::string_view what, double widest) {
    std::vector<float> angles(count);
    for (float& angle : angles) angle = static_cast<float>(Number(what, -180, widest));
    if (!std::ranges::is_sorted(angles)) throw InputError("has {} that is less than the one before", what);
    return angles;
  }

 private:
  std::string_view TakeUntil(std::string_view separators) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_of(separators));
    rest_.remove_prefix(std::min(rest_.size(), taken.size() + 1));
    return taken;
  }

  std::string_view rest_;
};

}  // namespace

LightProfile ParseIes(std::string_view text) {
  IesReader reader(absl::StripPrefix(text, kByteOrderMark));
  // Tilt tables correct for a lamp that burns at a slant. The luminaire is taken as it was measured.
  if (absl::EqualsIgnoreCase(reader.SkipKeywords(), "INCLUDE")) {
    reader.Skip(1, "the lamp's geometry");
    reader.Skip(2 * reader.Whole("the number of tilt angles", 0, kMostIesAngles), "a tilt value");
  }
  reader.Skip(2, "the lamps' number or lumens");
  double scale = reader.Number("the multiplier", 0);
  const size_t verticals = reader.Whole("the number of vertical angles", 1, kMostIesAngles);
  const size_t horizontals = reader.Whole("the number of horizontal angles", 1, kMostIesAngles);
  LightProfile profile{.photometry = static_cast<Photometry>(reader.Whole("the photometric type", 1, 3))};
  reader.Skip(4, "the luminaire's size");
  scale *= reader.Number("the ballast factor", 0);
  reader.Skip(2, "the file's type or watts");
  profile.vertical_deg = reader.Angles(verticals, "a vertical angle", 180);
  profile.horizontal_deg = reader.Angles(horizontals, "a horizontal angle", 360);

  // Grown as it is read, so that a false count takes no memory. Meters read a little under 0 in the dark.
  while (profile.shares.size() < verticals * horizontals) {
    profile.shares.push_back(static_cast<float>(std::max(0.0, reader.Number("a candela value"))));
  }
  const float peak = std::ranges::max(profile.shares);
  if (peak * scale == 0) throw InputError("gives no light: its candela values or their multipliers are 0");
  if (peak * scale > kMostCandela) throw InputError("is brighter than the limit of {} cd", kMostCandela);
  for (float& share : profile.shares) share /= peak;
  profile.peak_cd = static_cast<float>(peak * scale);
  return profile;
}

}  // namespace bakefarm
