#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "worker/rays/ray.h"

struct RTCDeviceTy;
struct RTCSceneTy;

namespace bakefarm {

// A BVH for each tile, in that tile's own frame. The world must outlive it.
class EmbreeScene {
 public:
  EmbreeScene(const World& world, int threads);

  const World& GetWorld() const { return *world_; }
  // Everything, placed relative to one tile's origin.
  RTCSceneTy* SeenFrom(uint32_t tile) const;

 private:
  using SceneHandle = std::shared_ptr<RTCSceneTy>;

  SceneHandle NewScene() const;
  SceneHandle BuildTile(const WorldTile& tile) const;
  void Commit(RTCSceneTy* scene) const;

  const World* world_;
  std::shared_ptr<RTCDeviceTy> device_;
  std::vector<SceneHandle> tiles_;
  mutable std::mutex mutex_;
  mutable std::vector<SceneHandle> views_;  // Built when first asked for.
};

class EmbreeRays {
 public:
  EmbreeRays(const EmbreeScene& scene, uint32_t tile)
      : frame_(Frame::OfTile(scene.GetWorld(), tile)), scene_(scene.SeenFrom(tile)) {}

  const Frame& GetFrame() const { return frame_; }
  Hit Intersect(const Ray& ray, Accept accept = Accept::kAll);
  Shadow Occluded(const Ray& ray);
  void Intersect(std::span<const Ray> rays, std::span<Hit> hits);
  void Occluded(std::span<const Ray> rays, std::span<Shadow> shadows);
  uint64_t RaysTraced() const { return rays_traced_; }

 private:
  Frame frame_;
  RTCSceneTy* scene_;
  uint64_t rays_traced_ = 0;
};

static_assert(RayTracer<EmbreeRays>);

}  // namespace bakefarm
