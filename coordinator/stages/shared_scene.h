#pragma once

#include <vector>

#include "common/atlas/layout.h"
#include "common/scene/scene.h"
#include "common/settings/settings.h"
#include "coordinator/schedule/job.h"
#include "coordinator/schedule/task_request.h"

namespace bakefarm {

// The blobs that a task needs in order to trace rays.
class SharedScene {
 public:
  // Builds the octrees if the back end needs them.
  SharedScene(Job& job, const Scene& scene, Blob encoded, v1::Rays rays);

  void Describe(TaskRequest& request, pb::TracedScene& into) const;

  size_t TileCount() const { return tiles_near_.size(); }
  // Those where most of a tile's paths land, itself included.
  std::span<const uint32_t> TilesNear(uint32_t tile) const { return tiles_near_[tile]; }

 private:
  Blob scene_;
  pb::TracedScene::BackEnd back_end_;
  std::vector<Blob> octrees_;
  std::vector<std::vector<uint32_t>> tiles_near_;
};

// A scene and its atlas.
struct MappedScene {
  const SharedScene& scene;
  const Atlas& atlas;
  Blob encoded_atlas;

  template <typename Task>
  Task& Describe(TaskRequest& request, Task* task) const {
    scene.Describe(request, *task->mutable_scene());
    task->set_atlas(request.Share(encoded_atlas));
    return *task;
  }
};

}  // namespace bakefarm
