#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/math/sh.h"
#include "common/settings/settings.h"
#include "coordinator/gltf/element.h"

namespace bakefarm {

struct SunRequest {
  float elevation_deg = 0, azimuth_deg = 0;
  std::optional<Rgb> lux;

  // As in 30,120 or 30,120,1000 or 30,120,1000,900,800.
  static SunRequest Parse(std::string_view text);
};

struct GroupRequest {
  std::string name;
  Rgb factor;

  // As in street=1,0.8,0.5 or street=0.
  static GroupRequest Parse(std::string_view text);
};

// What the user wants changed.
struct RelightRequest {
  Settings sky;  // Only the settings of the sky count.
  std::optional<SunRequest> sun;
  std::optional<bool> direct_sun;  // Or else as it was baked.
  std::vector<GroupRequest> groups;
};

// The factors of a bake's transfer data. Radiances are in physical units.
struct NewLighting {
  // Throws InputError.
  NewLighting(const RelightRequest& request, const gltf::Element& manifest);

  Sh<Rgb> sky{};           // 0 if the baked sky stays, as a group.
  Sh<Rgb> sun{};           // Likewise.
  bool direct_sun = true;  // Or else only its bounce is wanted.
  bool sun_changed = false;
  std::vector<Rgb> groups;  // For each of the manifest's light_groups.
};

}  // namespace bakefarm
