#pragma once

#include "coordinator/plan/world_atlas.h"
#include "coordinator/regions/regions.h"

namespace bakefarm {

// The part of the world's atlas that some of a region's instances lie on, numbered for that region.
struct RegionAtlas {
  // `mapped` are numbers in the world. Those that have no layout are passed over.
  RegionAtlas(const WorldAtlas& world, const Region& region, std::span<const uint32_t> mapped);

  MappedScene With(const Region& region) const { return {region.scene, atlas, Encode(atlas)}; }

  Atlas atlas;
  std::vector<uint32_t> world_pages;  // For each of its pages.
};

}  // namespace bakefarm
