#include "coordinator/probes/given_positions.h"

#include <algorithm>

#include "common/system/files.h"
#include "common/text/number_lines.h"

namespace bakefarm {

std::vector<DVec3> LoadProbePositions(FileSource& files, const Settings& settings) {
  constexpr size_t kMostPositions = 500'000;
  if (!settings.has_probe_positions()) return {};
  if (std::ranges::count(settings.outputs(), v1::OUTPUT_PROBES) == 0) {
    throw InputError("--probe-positions needs --outputs probes");
  }
  return Blaming(settings.probe_positions(), [&] {
    const std::string text =
        ReadUsersFile(files.Locate(settings.probe_positions(), FileSource::Asker::kUser));
    std::vector<DVec3> points;
    size_t number = 0;
    for (const std::string_view line : absl::StrSplit(text, '\n')) {
      if (const auto xyz = ParseNumberLine<3>(line, ++number, "x y z")) {
        points.push_back(std::bit_cast<DVec3>(*xyz));
      }
      if (points.size() > kMostPositions) throw InputError("has more than {} positions", kMostPositions);
    }
    if (points.empty()) throw InputError("has no positions");
    return points;
  });
}

std::vector<std::vector<DVec3>> ShareOut(std::span<const DVec3> points, std::span<const DBox> tile_bounds) {
  std::vector<std::vector<DVec3>> shares(tile_bounds.size());
  for (const DVec3 point : points) {
    const auto distance = [&](const DBox& box) { return Length(point - Min(Max(point, box.low), box.high)); };
    const double least = distance(std::ranges::min(tile_bounds, {}, distance));
    for (size_t tile = 0; tile < shares.size(); ++tile) {
      if (distance(tile_bounds[tile]) == least) shares[tile].push_back(point);
    }
  }
  return shares;
}

}  // namespace bakefarm
