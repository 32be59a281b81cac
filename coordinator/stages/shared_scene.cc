#include "coordinator/stages/shared_scene.h"

namespace bakefarm {

SharedScene::SharedScene(Job& job, const Scene& scene, Blob encoded, RayBackEnd rays)
    : scene_(std::move(encoded)), use_octree_(rays == RayBackEnd::kOctree) {
  if (!use_octree_) return;
  const std::set<Int3> cells = TouchedTiles(scene);
  job.BeginStage("voxelize", 0.01, cells.size());
  std::vector<Ticket> tickets;
  for (const Int3 cell : cells) {
    TaskRequest request;
    pb::VoxelizeTask& task = *request.task.mutable_voxelize();
    task.set_scene(request.Share(scene_));
    task.set_tile_x(cell.x);
    task.set_tile_y(cell.y);
    task.set_tile_z(cell.z);
    tickets.push_back(job.Submit(std::move(request)));
  }
  for (Ticket& ticket : tickets) octrees_.push_back(job.Await(ticket));
}

void SharedScene::Describe(TaskRequest& request, pb::TracedScene& into) const {
  into.set_scene(request.Share(scene_));
  into.set_use_octree(use_octree_);
  for (const Blob& octree : octrees_) into.add_octrees(request.Share(octree));
}

}  // namespace bakefarm
