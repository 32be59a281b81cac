#pragma once

#include <vector>

#include "worker/rays/compact_bvh.h"
#include "worker/trace/texel_samples.h"

namespace bakefarm {

// One pass of a bake, with all that either back end needs. A file holds its Snapshot, so only a program from
// the same build can read it.
struct Recording {
  World world;
  Lights lights;
  Mapping mapping;
  Bvh bvh;
  CompactBvh compact_bvh;
  std::vector<CacheBlock> cache;  // For each page. Empty where there is none.
  std::vector<GatherWork> blocks;

  static auto Fields(auto& self) {
    return std::tie(self.world, self.lights, self.mapping, self.bvh, self.compact_bvh, self.cache,
                    self.blocks);
  }
};

}  // namespace bakefarm
