#pragma once

#include <mutex>
#include <span>

#include "coordinator/gltf/imported.h"
#include "coordinator/regions/far_field.h"
#include "coordinator/stages/shared_scene.h"
#include "proto/settings.pb.h"

namespace bakefarm {

// Part of the world, as workers trace it.
struct Region {
  SharedScene scene;
  // For each of the scene's instances, its number in the world. None for the far field.
  std::vector<uint32_t> instances;
  std::vector<uint32_t> tiles;                    // For each of those instances, its tile in the scene.
  absl::flat_hash_map<uint32_t, uint32_t> local;  // The other way round from `instances`.
};

// Cuts a world into regions, each of which is lit apart from the others and fits in memory. A small world is
// one region. In a large one each tile is a region, which holds the real geometry for half a tile around and
// toward the suns, and the far field for the rest. Any thread may use it.
class Regions {
 public:
  // The job and the world must outlive it.
  Regions(Job& job, const ImportedScene& world, const v1::Settings& settings, double expected_texels);

  const TileGrid& GetGrid() const { return world_.scene.grid; }
  bool IsWhole() const { return whole_; }
  size_t Count() const { return own_.size(); }
  // The instances that a region lights, in the world's order.
  std::span<const uint32_t> Own(size_t region) const { return own_[region]; }
  std::span<const uint32_t> OfTile(uint32_t tile) const { return of_tile_[tile]; }
  size_t RegionOf(uint32_t instance) const { return whole_ ? 0 : world_.scene.instances[instance].tile; }

  const DBox& BoundsOf(uint32_t instance) const { return bounds_[instance]; }
  // One with no lightmap counts only near its tile, as it may be a dome over the whole world.
  DBox BoundsOf(std::span<const uint32_t> instances) const;
  // Of the instances that each tile owns.
  std::span<const DBox> TileBounds() const { return tile_bounds_; }
  // In the world's order.
  std::vector<uint32_t> Overlapping(const DBox& box) const;

  // In metres. Geometry is exact for at least this far round what is lit.
  double Margin() const;
  // All that bears on the light of some places.
  std::shared_ptr<const Region> Around(std::span<const DBox> places) const;
  std::shared_ptr<const Region> Around(std::span<const uint32_t> own) const {
    return Around(std::array{BoundsOf(own)});
  }
  // Just what touches the bounds of some instances.
  std::shared_ptr<const Region> Touching(std::span<const uint32_t> own) const;

  // The world's meshes may be refined or swapped for others of their shape, while no other thread uses this.
  void MeshesChanged() { everything_ = nullptr; }

 private:
  template <typename Test>
  std::vector<uint32_t> Select(Test passes) const;
  bool IsItsOwnStandIn(uint32_t instance) const;
  Scene SceneOf(std::span<const uint32_t> instances, const DBox& middle) const;
  std::shared_ptr<const Region> Share(const Scene& scene, std::vector<uint32_t> instances) const;
  std::shared_ptr<const Region> Everything() const;
  const FarField& Far() const;

  Job& job_;
  const ImportedScene& world_;
  v1::Rays rays_;
  Scene bare_;  // The world with no instances, images or sky.
  std::vector<DBox> bounds_;
  std::vector<std::vector<uint32_t>> of_tile_, own_;
  std::vector<DBox> tile_bounds_;
  std::vector<uint32_t> stand_ins_;  // Too plain and large to gain by being boxes.
  bool whole_ = true;
  bool all_exact_ = true;

  // Made when they are first needed.
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const Region> everything_;
  mutable std::optional<FarField> far_;
};

}  // namespace bakefarm
