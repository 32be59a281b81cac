#include "coordinator/stages/shared_scene.h"

#include <algorithm>

#include "common/atlas/texels.h"

namespace bakefarm {
namespace {

std::vector<std::vector<uint32_t>> FindTilesNear(const Scene& scene) {
  std::vector<DBox> bounds(scene.tiles.size());
  std::vector<Box> mesh_bounds;
  mesh_bounds.reserve(scene.meshes.size());
  for (const Mesh& mesh : scene.meshes) mesh_bounds.push_back(BoundsOf(mesh));
  for (const Instance& instance : scene.instances) {
    bounds[instance.tile].Add(instance.to_world.Around(mesh_bounds[instance.mesh]));
  }

  std::vector<std::vector<uint32_t>> near(bounds.size());
  for (uint32_t tile = 0; tile < bounds.size(); ++tile) {
    for (uint32_t other = 0; other < bounds.size(); ++other) {
      if (bounds[tile].Grown(scene.grid.TileSize() / 4).Overlaps(bounds[other])) near[tile].push_back(other);
    }
    // One huge mesh makes its tile a neighbour of all the others.
    const auto distance = [&](uint32_t other) {
      return Length((scene.tiles[other] - scene.tiles[tile]).As<double>());
    };
    std::ranges::stable_sort(near[tile], {}, distance);
    near[tile].resize(std::min(near[tile].size(), kMostCachedTiles));
  }
  return near;
}

pb::TracedScene::BackEnd BackEndOf(v1::Rays rays) {
  if (rays == v1::RAYS_OCTREE) return pb::TracedScene::OCTREE;
  return rays == v1::RAYS_EMBREE ? pb::TracedScene::EMBREE : pb::TracedScene::BVH;
}

}  // namespace

SharedScene::SharedScene(Job& job, const Scene& scene, Blob encoded, v1::Rays rays)
    : scene_(std::move(encoded)), back_end_(BackEndOf(rays)), tiles_near_(FindTilesNear(scene)) {
  if (back_end_ != pb::TracedScene::OCTREE) return;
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
    // An Octree starts with its cell. Only workers know the rest.
    request.accepts = [cell](const Blob& octree) { return octree.Bytes().starts_with(EncodeBytes(cell)); };
    tickets.push_back(job.Submit(std::move(request)));
  }
  for (Ticket& ticket : tickets) octrees_.push_back(job.Await(ticket));
}

void SharedScene::Describe(TaskRequest& request, pb::TracedScene& into) const {
  into.set_scene(request.Share(scene_));
  into.set_back_end(back_end_);
  for (const Blob& octree : octrees_) into.add_octrees(request.Share(octree));
}

}  // namespace bakefarm
