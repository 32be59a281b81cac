#pragma once

#include <map>

#include "coordinator/engines/baked_scene.h"

namespace bakefarm::engines {

// How a texel's light depends on the normal, in the linear form that Unity and Godot both decode: for each
// colour, it is in proportion to 1 + dot(n, tilt).
struct TexelTilt {
  Vec3 normal;  // At which the lightmap is right. Zero where no triangle reads.
  std::array<Vec3, 3> tilts;
};

// Makes the tilts of one page after another, and holds only the scenes that the last one needed.
class TiltReader {
 public:
  // Reads the layer under the `preferred` key, "directional" or "sh", if the bake has both.
  TiltReader(const BakedOutput& bake, std::string_view preferred);

  static bool CanRead(const BakedOutput& bake) { return bake.Has("directional") || bake.Has("sh"); }
  Grid<TexelTilt> Read(size_t page);

 private:
  Grid<TexelTilt> NormalsOf(const BakedPage& page);

  const BakedOutput& bake_;
  bool from_sh_;
  std::map<uint32_t, BakedScene> scenes_;
};

}  // namespace bakefarm::engines
