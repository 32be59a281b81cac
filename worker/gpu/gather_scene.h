#pragma once

#include "worker/gpu/offload.h"
#include "worker/trace/traced_scene.h"

namespace bakefarm {

inline GatherScene GatherSceneOf(const std::shared_ptr<const TracedScene>& scene,
                                 std::shared_ptr<const Mapping> mapping,
                                 std::span<const std::shared_ptr<const TileCache>> caches) {
  GatherScene parts{{scene, &scene->GetWorld()},
                    {scene, &scene->GetLights()},
                    std::move(mapping),
                    {scene, &scene->GetCompactBvh()}};
  parts.cache.resize(parts.mapping->pages.size());
  for (const std::shared_ptr<const TileCache>& tile : caches) {
    for (size_t i = 0; i < tile->pages.size(); ++i) {
      parts.cache.at(tile->first_page + i) = {tile, &tile->pages[i]};
    }
  }
  return parts;
}

}  // namespace bakefarm
