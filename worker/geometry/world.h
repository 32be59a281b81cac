#pragma once

#include <cstdint>
#include <vector>

#include "common/atlas/texels.h"
#include "common/scene/scene.h"

namespace bakefarm {

// In place of the triangle that a ray leaves: it sees what an engine draws.
inline constexpr uint32_t kCamera = kNone - 1;

struct TriangleLook {
  Corners<Vec2> uv;
  uint32_t material = 0;
  uint32_t tile = 0;
};

struct WorldTile {
  Int3 cell;
  uint32_t begin = 0, end = 0;  // Its triangles.
  Box bounds;                   // Relative to its origin. They may reach into other tiles.
};

struct WorldInstance {
  uint32_t begin = 0, end = 0;  // Its triangles.
  uint32_t tile = 0;
  bool mirrored = false;

  // A mirrored instance's faces are turned over, so that fronts are anticlockwise everywhere.
  template <typename T>
  Corners<T> InWorldOrder(const Corners<T>& c) const {
    return mirrored ? Corners<T>{c[0], c[2], c[1]} : c;
  }
};

// A scene with every instance expanded into flat arrays, one entry for each triangle.
struct World {
  explicit World(const Scene& scene);

  uint32_t TriangleCount() const { return looks.size(); }
  HOST_DEVICE const Material& MaterialOf(uint32_t triangle) const {
    return materials[looks[triangle].material];
  }
  // Whether no light passes any point of it.
  HOST_DEVICE bool IsSolid(uint32_t triangle) const {
    return MaterialOf(triangle).IsSolid() || (triangle < whole_masks.size() && whole_masks[triangle] != 0);
  }
  // The default ones for kNone and kCamera.
  HOST_DEVICE const Traits& TraitsOf(uint32_t triangle) const {
    return traits[triangle < traits_of_triangle.size() ? traits_of_triangle[triangle] : 0];
  }
  float MeshScaleOf(uint32_t triangle) const {
    return triangle < texel_scales.size() ? texel_scales[triangle] : 1;
  }
  // Whether a ray that leaves the triangle `viewer` can meet this one.
  HOST_DEVICE bool IsSeenFrom(uint32_t triangle, uint32_t viewer) const {
    if (traits_of_triangle.empty()) return true;
    const Traits& seen = TraitsOf(triangle);
    return (seen.casts_shadows != 0 || viewer == kCamera) && seen.ExistsFor(TraitsOf(viewer));
  }

  TileGrid grid;
  std::vector<WorldTile> tiles;
  std::vector<WorldInstance> instances;
  std::vector<Corners<Vec3>> positions;  // Relative to the origin of the triangle's tile.
  std::vector<Vec3> face_normals;
  std::vector<Corners<Vec3>> normals;
  std::vector<TriangleLook> looks;
  std::vector<Corners<Vec2>> second_uvs;  // Empty if no mesh has any.
  std::vector<Corners<Rgba>> colors;      // Likewise.
  std::vector<float> texel_scales;        // The meshes'. Up to the last triangle that has one.
  std::vector<Material> materials;
  std::vector<ByteImage> images;
  std::vector<LightProfile> profiles;
  std::vector<Traits> traits = {Traits{}};
  std::vector<uint32_t> traits_of_triangle;  // Up to the last whose traits are not the default.
  std::vector<uint8_t> whole_masks;  // 1 if its mask cuts nothing out of it. Up to the last such triangle.
  std::array<float, 256> srgb_bytes = kSrgbBytes;  // Here, so that a GPU gets it too.

  static auto Fields(auto& self) {
    return std::tie(self.grid, self.tiles, self.instances, self.positions, self.face_normals, self.normals,
                    self.looks, self.second_uvs, self.colors, self.texel_scales, self.materials, self.images,
                    self.profiles, self.traits, self.traits_of_triangle, self.whole_masks, self.srgb_bytes);
  }
};

inline uint32_t TileNearest(const World& world, DVec3 point) {
  const auto nearest = std::ranges::min_element(
      world.tiles, {}, [&](const WorldTile& tile) { return Length(world.grid.Origin(tile.cell) - point); });
  return nearest - world.tiles.begin();
}

// The world as seen from one tile's origin. A task works in the frame of its tile, so that floats are
// precise where its rays start.
class Frame {
 public:
  HOST_DEVICE Frame(const World& world, Int3 cell) : world_(&world), cell_(cell) {}
  HOST_DEVICE static Frame OfTile(const World& world, uint32_t tile) {
    return {world, world.tiles[tile].cell};
  }

  HOST_DEVICE const World& GetWorld() const { return *world_; }
  Int3 Cell() const { return cell_; }
  HOST_DEVICE DVec3 Origin() const { return world_->grid.Origin(cell_); }
  HOST_DEVICE Vec3 FromWorld(DVec3 p) const { return (p - Origin()).As<float>(); }
  HOST_DEVICE Vec3 OriginOf(Int3 cell) const { return world_->grid.Origin(cell - cell_).As<float>(); }

  Box BoundsOf(const WorldTile& tile) const { return tile.bounds.Moved(OriginOf(tile.cell)); }
  HOST_DEVICE Corners<Vec3> Positions(uint32_t triangle) const {
    const Corners<Vec3>& local = world_->positions[triangle];
    const Vec3 shift = OriginOf(world_->tiles[world_->looks[triangle].tile].cell);
    return {local[0] + shift, local[1] + shift, local[2] + shift};
  }

 private:
  const World* world_;
  Int3 cell_;
};

}  // namespace bakefarm
