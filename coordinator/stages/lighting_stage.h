#pragma once

#include <vector>

#include "common/atlas/texels.h"
#include "coordinator/output/draft.h"
#include "coordinator/stages/shared_scene.h"

namespace bakefarm {

// Surveys every block and then traces passes over them, in the order of BlockIndex. Workers plan and merge
// each block's samples; between passes this only joins their bounce caches.
class Lighting {
 public:
  // Starts the surveys.
  Lighting(Job& job, const MappedScene& mapped, const Settings& settings, Draft& draft);

  std::vector<LitBlock> Run(v1::Report& report);

 private:
  struct Pass;
  struct Totals {
    uint64_t rays = 0;
    double texels = 0, samples = 0, noise = 0;
    float brightest = 0;
    std::vector<float> levels;
  };

  Ticket Start(const Pass& pass, uint32_t block, const std::vector<Blob>& caches);
  Totals Trace(const Pass& pass);

  Job& job_;
  const MappedScene& mapped_;
  const Settings& settings_;
  Draft& draft_;
  BlockIndex index_;
  std::vector<Ticket> surveys_;
  std::vector<LitBlock> blocks_;
  std::vector<TileCache> caches_;
  uint32_t passes_done_ = 0;
};

}  // namespace bakefarm
