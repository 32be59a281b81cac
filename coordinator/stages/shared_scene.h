#pragma once

#include <vector>

#include "common/atlas/layout.h"
#include "common/scene/scene.h"
#include "common/settings.h"
#include "coordinator/schedule/job.h"
#include "coordinator/schedule/task_request.h"

namespace bakefarm {

// The blobs that a task needs in order to trace rays.
class SharedScene {
 public:
  // Builds the octrees if the back end needs them.
  SharedScene(Job& job, const Scene& scene, Blob encoded, RayBackEnd rays);

  void Describe(TaskRequest& request, pb::TracedScene& into) const;

 private:
  Blob scene_;
  bool use_octree_;
  std::vector<Blob> octrees_;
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
