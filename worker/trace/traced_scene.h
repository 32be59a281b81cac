#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "worker/lights/lights.h"
#include "worker/rays/embree_rays.h"
#include "worker/rays/octree_rays.h"

namespace bakefarm {

// A scene that is ready for rays, on one back end. Threads share it.
class TracedScene {
 public:
  // Uses Embree unless there are octrees.
  TracedScene(const Scene& scene, std::optional<std::vector<Octree>> octrees, int threads)
      : world_(scene), lights_(scene, world_) {
    if (octrees) {
      octree_ = std::make_unique<OctreeScene>(world_, std::move(*octrees));
    } else {
      embree_ = std::make_unique<EmbreeScene>(world_, threads);
    }
  }
  TracedScene(const TracedScene&) = delete;
  TracedScene& operator=(const TracedScene&) = delete;
  ~TracedScene() = default;

  const World& GetWorld() const { return world_; }
  const Lights& GetLights() const { return lights_; }

  // Returns `work(tracer)` for a RayTracer in a tile's frame, and counts its rays.
  template <typename Work>
  auto WithRays(uint32_t tile, uint64_t& rays_traced, Work work) const {
    const auto run = [&](auto rays) {
      auto result = work(rays);
      rays_traced += rays.RaysTraced();
      return result;
    };
    return embree_ ? run(EmbreeRays(*embree_, tile)) : run(OctreeRays(*octree_, tile));
  }

 private:
  World world_;
  Lights lights_;
  std::unique_ptr<EmbreeScene> embree_;
  std::unique_ptr<OctreeScene> octree_;
};

}  // namespace bakefarm
