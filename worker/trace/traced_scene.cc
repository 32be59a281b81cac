#include "worker/trace/traced_scene.h"

#include "worker/rays/bvh_rays.h"

namespace bakefarm {

TracedScene::TracedScene(const Scene& scene, BackEnd back_end, int threads,
                         const std::vector<Octree>& octrees)
    : world_(scene), lights_(scene, world_), threads_(threads) {
  if (back_end == BackEnd::kOctree) {
    octree_.emplace(world_, octrees);
  } else if (back_end == BackEnd::kBvh && BvhRays::IsSupported()) {
    bvh_ = BuildBvh(world_, threads);
  } else {
    embree_.emplace(world_, threads);
  }
}

const CompactBvh& TracedScene::GetCompactBvh() const {
  std::call_once(compacted_, [&] {
    compact_bvh_ = std::make_unique<CompactBvh>(BuildBvh(world_, threads_, CompactBvh::kLeafSize));
  });
  return *compact_bvh_;
}

HostRays TracedScene::RaysIn(uint32_t tile) const {
  const Frame frame = Frame::OfTile(world_, tile);
  if (embree_) return {frame, std::make_unique<EmbreeRays>(*embree_, tile)};
  if (octree_) return {frame, std::make_unique<OctreeRays>(*octree_, tile)};
  return {frame, std::make_unique<BvhRays>(bvh_, frame)};
}

}  // namespace bakefarm
