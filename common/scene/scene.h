#pragma once

#include <cstdint>
#include <set>
#include <tuple>
#include <vector>

#include "common/image/image_codec.h"
#include "common/math/transform.h"
#include "common/scene/lamp.h"
#include "common/scene/light_profile.h"
#include "common/scene/material.h"
#include "common/scene/mesh.h"
#include "common/space/tile_grid.h"

namespace bakefarm {

// How an instance takes part in a bake.
struct Traits {
  float texel_scale = 1;  // 0 if it has no lightmap.
  // Levels of detail of one object share a group, and the finest is level 0. Group 0 is everything else.
  uint32_t lod_group = 0;
  uint32_t lod_level = 0;
  uint16_t casts_shadows = 1;
  uint16_t group = kOtherGroup;  // Of its glow.
  LightShares glow;

  friend bool operator==(const Traits&, const Traits&) = default;

  bool IsLightmapped() const { return texel_scale > 0; }
  // A scale of its own overrides those of its mesh.
  bool TakesMeshScales() const { return texel_scale == 1; }
  bool StopsEveryRay() const { return lod_group == 0 && casts_shadows != 0; }
  // Each level is lit as if it stood among the finest levels of all other objects.
  HOST_DEVICE bool ExistsFor(const Traits& viewer) const {
    return lod_level == (lod_group == viewer.lod_group ? viewer.lod_level : 0);
  }
};

struct Instance {
  Transform to_world;
  uint32_t mesh = 0;
  uint32_t tile = 0;  // Into Scene::tiles.
  Traits traits;
};

struct Camera {
  DVec3 position;
  Vec3 forward{0, 0, -1}, up{0, 1, 0};
  double vertical_fov_rad = 0.8;
};

// Everything static that bears on light.
struct Scene {
  TileGrid grid;
  std::vector<Int3> tiles;          // Those that own an instance.
  std::vector<Instance> instances;  // In order of tile.
  std::vector<Mesh> meshes;
  std::vector<Material> materials;
  std::vector<ByteImage> images;
  std::vector<Lamp> lamps;
  std::vector<LightProfile> profiles;
  Image sky = Image(Int2{1, 1});  // Equirectangular radiance. A uniform sky is one pixel.
  float sky_rotation_rad = 0;     // About +Y.
  LightShares sky_shares;
  LightNames light_names;

  static auto Fields(auto& self) {
    return std::tie(self.grid, self.tiles, self.instances, self.meshes, self.materials, self.images,
                    self.lamps, self.profiles, self.sky, self.sky_rotation_rad, self.sky_shares,
                    self.light_names);
  }
};

// Every tile that geometry may reach into, whether or not it owns any.
std::set<Int3> TouchedTiles(const Scene& scene);

inline Corners<DVec3> WorldTriangle(const Scene& scene, const Instance& instance, size_t triangle) {
  const Mesh& mesh = scene.meshes[instance.mesh];
  const Corners<Vec3> local = mesh.At(mesh.positions, triangle);
  const auto place = [&](int corner) { return instance.to_world.Point(local[corner].As<double>()); };
  return {place(0), place(1), place(2)};
}

}  // namespace bakefarm
