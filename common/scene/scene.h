#pragma once

#include <cstdint>
#include <set>
#include <tuple>
#include <vector>

#include "common/image/image_codec.h"
#include "common/math/transform.h"
#include "common/scene/material.h"
#include "common/scene/mesh.h"
#include "common/space/tile_grid.h"

namespace bakefarm {

struct Instance {
  Transform to_world;
  uint32_t mesh = 0;
  uint32_t tile = 0;  // Into Scene::tiles.
};

enum class LampKind : uint32_t { kSun, kPoint, kSpot };

// A KHR_lights_punctual light.
struct Lamp {
  DVec3 position;
  Vec3 direction{0, 0, -1};  // The way its light travels.
  Rgb intensity;             // Lux for a sun, otherwise candela.
  float range_m = kInfinity;
  float cos_inner = 1;
  float cos_outer = -1;
  LampKind kind = LampKind::kPoint;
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
  Image sky = Image(Int2{1, 1});  // Equirectangular radiance. A uniform sky is one pixel.

  static auto Fields(auto& self) {
    return std::tie(self.grid, self.tiles, self.instances, self.meshes, self.materials, self.images,
                    self.lamps, self.sky);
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
