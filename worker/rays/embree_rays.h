#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "worker/rays/host_rays.h"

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

class EmbreeRays final : public RayBackEnd {
 public:
  EmbreeRays(const EmbreeScene& scene, uint32_t tile)
      : frame_(Frame::OfTile(scene.GetWorld(), tile)), scene_(scene.SeenFrom(tile)) {}

  Hit Intersect(const Ray& ray, Accept accept) const override;
  Shadow Occluded(const Ray& ray) const override;
  void IntersectAll(std::span<const Ray> rays, std::span<Hit> hits) const override;
  void OccludedAll(std::span<const Ray> rays, std::span<Shadow> shadows) const override;

 private:
  Frame frame_;
  RTCSceneTy* scene_;
};

}  // namespace bakefarm
