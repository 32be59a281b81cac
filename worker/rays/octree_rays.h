#pragma once

#include <vector>

#include "worker/rays/packed_octree.h"
#include "worker/rays/ray.h"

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

class OctreeRays {
 public:
  OctreeRays(const OctreeScene& scene, uint32_t tile)
      : scene_(&scene), frame_(Frame::OfTile(scene.GetWorld(), tile)) {}

  const Frame& GetFrame() const { return frame_; }
  Hit Intersect(const Ray& ray, Accept accept = Accept::kAll);
  Shadow Occluded(const Ray& ray);
  void Intersect(std::span<const Ray> rays, std::span<Hit> hits) {
    for (size_t i = 0; i < rays.size(); ++i) hits[i] = Intersect(rays[i]);
  }
  void Occluded(std::span<const Ray> rays, std::span<Shadow> shadows) {
    for (size_t i = 0; i < rays.size(); ++i) shadows[i] = Occluded(rays[i]);
  }
  uint64_t RaysTraced() const { return rays_traced_; }

 private:
  const OctreeScene* scene_;
  Frame frame_;
  uint64_t rays_traced_ = 0;
};

static_assert(RayTracer<OctreeRays>);

}  // namespace bakefarm
