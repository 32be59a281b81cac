#pragma once

#include <vector>

#include "common/atlas/finish_window.h"
#include "coordinator/output/draft.h"
#include "coordinator/stages/shared_scene.h"

namespace bakefarm {

struct LitAtlas {
  std::vector<LitBlock> blocks;
  Denoiser denoiser;  // That suits them.
  LayerPlan plan;
  std::vector<std::vector<Image>> key_layers;  // For each block, taken out of its survey.
  BlockLight::Summary summary;
  std::vector<std::string> notes;
};

// How an atlas stands to the whole world's.
struct LightingScope {
  uint64_t world_texels = 0;
  std::vector<bool> refined;  // For each block. The others are traced only enough to hold the bounce cache.
  bool lacks_cache = false;   // Much of what is nearby is not on it, so paths run longer.
};

// Surveys every block and then traces passes over them, in the order of BlockIndex. Workers plan and merge
// each block's samples; between passes this only joins their bounce caches.
class Lighting {
 public:
  // Starts the surveys. The draft may be null.
  Lighting(Job& job, const MappedScene& mapped, const Settings& settings, const LayerPlan& plan,
           const LightingScope& scope, Draft* draft);

  LitAtlas Run();
  // The bounce cache of each tile as it stands, or none if it is switched off.
  std::vector<Blob> Caches() const;

 private:
  struct Pass;
  struct Totals {
    BlockLight::Summary summary;
    std::vector<float> levels;
  };

  void AwaitSurveys();
  BlockLight::Summary AsOfWorld(BlockLight::Summary summary) const;
  void StartCache(std::vector<std::string>& notes);
  void RemakeCache(uint32_t whole_paths, double end_fraction);
  void Settle(Pass pass, uint32_t times);
  Ticket Start(const Pass& pass, uint32_t block, const std::vector<Blob>& caches);
  Totals Trace(const Pass& pass);

  Job& job_;
  const MappedScene& mapped_;
  const Settings& settings_;
  LayerPlan plan_;
  const LightingScope& scope_;
  Draft* draft_;
  BlockIndex index_;
  std::vector<Ticket> surveys_;
  std::vector<LitBlock> blocks_;
  std::vector<std::vector<Image>> key_layers_;
  std::vector<TileCache> caches_;
  uint32_t passes_done_ = 0;
  uint32_t settling_passes_ = 0;
};

}  // namespace bakefarm
