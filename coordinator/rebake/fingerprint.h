#pragma once

#include "common/settings/settings.h"
#include "coordinator/gltf/imported.h"

namespace bakefarm {

// Digests here follow content alone, so they survive an exporter's renumbering of meshes, materials and
// images.

struct InstancePrint {
  std::string id;
  Digest shape;  // Of its mesh, without the materials.
  Digest look;   // Of those.
  Transform to_world;
  Traits traits;
  DBox bounds;
  double glow = 0;  // The most radiance that it emits.

  // Equal for instances that light cannot tell apart.
  Digest Whole() const;

  static auto Fields(auto& self) {
    return std::tie(self.id, self.shape, self.look, self.to_world, self.traits, self.bounds, self.glow);
  }
};

struct LampPrint {
  Digest id;
  Lamp lamp;

  static auto Fields(auto& self) { return std::tie(self.id, self.lamp); }
};

// Enough of a scene and its settings to tell what a later version has changed.
struct Fingerprint {
  static Fingerprint Of(const ImportedScene& world, const Settings& settings);

  // Equal for bakes that can share their samples.
  Digest BakeId() const;

  Digest layout_settings;
  Digest sample_settings;  // With the sky and the suns, as they reach everything.
  Digest finish_settings;  // Those that leave the samples valid.
  std::vector<InstancePrint> instances;
  std::vector<LampPrint> lamps;

  static auto Fields(auto& self) {
    return std::tie(self.layout_settings, self.sample_settings, self.finish_settings, self.instances,
                    self.lamps);
  }
};

}  // namespace bakefarm
