#pragma once

// What relights a tile's probes with no rays. docs/probes.md gives the format.

#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "common/probes/probe.h"

namespace bakefarm {

// For each coefficient of a sky, the radiance that it brings to a probe.
using TransferMatrix = Sh<Sh<Rgb>>;

// A probe's light from one light group.
struct GroupLight {
  Sh<Rgb> soft{};
  Beams beams;
};

// What each part of a transfer is multiplied by.
struct TransferFactors {
  Sh<Rgb> sky{};
  Sh<Rgb> sun{};  // Its lux times the basis in its direction.
  bool direct_sun = true;
  std::span<const Rgb> groups;
};

struct ProbeTransfer {
  // Throws InputError for a damaged file.
  static ProbeTransfer Read(std::string_view file, size_t probes, size_t group_count);
  std::string Write() const;

  bool IsSound(size_t probes, size_t group_count) const;
  Radiance Relit(size_t probe, const TransferFactors& factors) const;

  std::vector<TransferMatrix> direct, bounced;
  std::vector<GroupLight> groups;  // Those of one probe are side by side.

  static auto Fields(auto& self) { return std::tie(self.direct, self.bounced, self.groups); }
};

}  // namespace bakefarm
