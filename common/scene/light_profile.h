#pragma once

#include <cstdint>
#include <tuple>
#include <vector>

#include "common/math/vec.h"

namespace bakefarm {

// How angles name directions. The numbers are those of IES LM-63.
enum class Photometry : uint8_t { kTypeC = 1, kTypeB = 2, kTypeA = 3 };

// A luminaire's measured intensity in each direction.
struct LightProfile {
  Photometry photometry = Photometry::kTypeC;
  float peak_cd = 0;
  std::vector<float> vertical_deg, horizontal_deg;  // Neither is empty, and neither falls.
  std::vector<float> shares;                        // Of the peak. Vertical angles run fastest.

  // The share of the peak that leaves along a unit vector. As in EXT_lights_ies, angle (0, 0) is -Z and
  // X/Z is the vertical plane.
  float Toward(Vec3 direction) const;

  static auto Fields(auto& self) {
    return std::tie(self.photometry, self.peak_cd, self.vertical_deg, self.horizontal_deg, self.shares);
  }
};

}  // namespace bakefarm
