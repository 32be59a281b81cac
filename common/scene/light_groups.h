#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

namespace bakefarm {

// The groups that every scene has. Those that the user names follow.
inline constexpr uint16_t kOtherGroup = 0;
inline constexpr uint16_t kSkyGroup = 1;
inline constexpr uint16_t kSunGroup = 2;
inline constexpr size_t kMostGroups = 32;

struct MaskedLight {
  std::string name;
  uint32_t channel = 0;
  bool mixed = false;

  static auto Fields(auto& self) { return std::tie(self.name, self.channel, self.mixed); }
};

// What a manifest calls the groups and the channels of the shadow mask.
struct LightNames {
  std::vector<std::string> groups = {"other", "sky", "sun"};
  std::vector<MaskedLight> masked;
  bool sun_is_of_sky = false;  // The sun group holds the one that came with the sky.

  // Adds the group if it is new. All those past the limit share one number, which the prt output refuses.
  uint16_t GroupNamed(const std::string& name, uint16_t if_empty) {
    if (name.empty()) return if_empty;
    const size_t found = std::ranges::find(groups, name) - groups.begin();
    if (found == groups.size() && found <= kMostGroups) groups.push_back(name);
    return static_cast<uint16_t>(std::min(found, kMostGroups));
  }

  static auto Fields(auto& self) { return std::tie(self.groups, self.masked, self.sun_is_of_sky); }
};

}  // namespace bakefarm
