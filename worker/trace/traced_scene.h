#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

#include "worker/lights/lights.h"
#include "worker/rays/compact_bvh.h"
#include "worker/rays/embree_rays.h"
#include "worker/rays/octree_rays.h"

namespace bakefarm {

enum class BackEnd : uint8_t { kBvh, kOctree, kEmbree };  // As proto/tasks.proto numbers them.

// A scene that is ready for rays, on one back end. Threads share it.
class TracedScene {
 public:
  // Only the octree back end needs `octrees`. A processor that is too old for the BVH uses Embree.
  TracedScene(const Scene& scene, BackEnd back_end, int threads, const std::vector<Octree>& octrees = {});
  TracedScene(const TracedScene&) = delete;
  TracedScene& operator=(const TracedScene&) = delete;
  ~TracedScene() = default;

  const World& GetWorld() const { return world_; }
  const Lights& GetLights() const { return lights_; }
  // Built when a GPU first asks for it.
  const CompactBvh& GetCompactBvh() const;

  HostRays RaysIn(uint32_t tile) const;

  // Returns `work(rays)` for the rays of a tile's frame, and counts them.
  template <typename Work>
  auto WithRays(uint32_t tile, uint64_t& rays_traced, Work work) const {
    HostRays rays = RaysIn(tile);
    auto result = work(rays);
    rays_traced += rays.RaysTraced();
    return result;
  }

 private:
  World world_;
  Lights lights_;
  int threads_;
  Bvh bvh_;
  std::optional<EmbreeScene> embree_;
  std::optional<OctreeScene> octree_;
  mutable std::once_flag compacted_;
  mutable std::unique_ptr<CompactBvh> compact_bvh_;
};

}  // namespace bakefarm
