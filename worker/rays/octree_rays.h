#pragma once

#include <vector>

#include "worker/rays/host_rays.h"
#include "worker/rays/packed_octree.h"

namespace bakefarm {

// The octrees of all tiles. The world must outlive it.
class OctreeScene {
 public:
  OctreeScene(const World& world, const std::vector<Octree>& octrees);

  const World& GetWorld() const { return *world_; }
  const Bounds<int>& Cells() const { return cells_; }
  // Null where there is no geometry.
  const PackedOctree* At(Int3 cell) const;

 private:
  const World* world_;
  std::vector<PackedOctree> octrees_;  // In order of cell.
  Bounds<int> cells_;
};

class OctreeRays final : public RayBackEnd {
 public:
  OctreeRays(const OctreeScene& scene, uint32_t tile)
      : scene_(&scene), frame_(Frame::OfTile(scene.GetWorld(), tile)) {}

  Hit Intersect(const Ray& ray, Accept accept) const override;
  Shadow Occluded(const Ray& ray) const override;

 private:
  const OctreeScene* scene_;
  Frame frame_;
};

}  // namespace bakefarm
