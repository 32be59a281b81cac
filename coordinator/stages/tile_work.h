#pragma once

#include <span>
#include <vector>

#include "coordinator/gltf/imported.h"
#include "coordinator/stages/shared_scene.h"

namespace bakefarm {

inline constexpr double kTileStageEnd = 0.9;  // As a share of a bake's time.

// One tile of a region that has been lit, for the outputs that are not in pages.
struct TileWork {
  // Starts a request whose task traces paths in this tile.
  template <typename Task>
  Task& DescribePaths(TaskRequest& request, Task* task) const {
    request.tile = tile;
    mapped.Describe(request, task).set_tile(tile);
    task->set_seed(settings.seed());
    for (const uint32_t near : caches.empty() ? std::span<const uint32_t>() : mapped.scene.TilesNear(tile)) {
      pb::GatherTask::TileCache& cache = *task->add_caches();
      cache.set_tile(near);
      cache.set_pages(request.Share(caches[near]));
    }
    return *task;
  }

  // Multiplies the paths of default quality.
  float Effort() const {
    if (settings.quality() == v1::QUALITY_DEFAULT) return 1;
    return settings.quality() == v1::QUALITY_PREVIEW ? 0.25F : 4;
  }

  Job& job;
  const Settings& settings;
  uint32_t light_groups;  // LayerPlan::groups, so 0 without the prt output.
  const ImportedScene& world;
  const MappedScene& mapped;
  std::span<const Blob> caches;  // A TileCache for each of the region's tiles, or none at all.
  uint32_t tile = 0;             // In the region.
  // Those that it owns, as the region numbers them and as the world does.
  std::vector<uint32_t> instances, world_instances;
  std::vector<DVec3> probe_positions;  // Its share of the user's.
};

}  // namespace bakefarm
