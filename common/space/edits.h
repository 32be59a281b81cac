#pragma once

#include "common/blob/codec.h"
#include "common/scene/scene.h"

namespace bakefarm {

// Where something has appeared, gone or changed its look.
struct EditedBox {
  DBox bounds;
  double glow = 0;  // The most radiance that anything in it emits, or did.
};

// What differs between two versions of a scene, as far as light can tell.
struct Edits {
  std::vector<EditedBox> boxes;
  std::vector<Lamp> lamps;  // Added or taken away. Their profiles and images are not used.
  // Edited boxes whose own light is followed apart from these.
  std::vector<DBox> elsewhere;
  double reach_m = 0;  // Texels this near a box change whatever the light, as their occlusion does.

  static auto Fields(auto& self) { return std::tie(self.boxes, self.lamps, self.elsewhere, self.reach_m); }
};

// Where the light that edits can have changed comes down. All of it is irradiance / pi.
struct Influence {
  struct OnTexel {
    uint32_t instance = 0;
    uint32_t page = 0;
    Int2 texel;
    float light = 0;  // Were it spread over just that texel. Infinite if it must be renewed.
  };
  struct OnFarField {
    DVec3 position;
    double light_m2 = 0;  // Infinite in a sharp shadow.
  };
  std::vector<OnTexel> texels;
  std::vector<OnFarField> far;

  static auto Fields(auto& self) { return std::tie(self.texels, self.far); }
};

}  // namespace bakefarm
