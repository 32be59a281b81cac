#pragma once

#include <vector>

#include "common/atlas/texels.h"
#include "coordinator/stages/shared_scene.h"

namespace bakefarm {

struct LitBlock {
  Blob survey;
  BlockSums sums;
  std::vector<GuideTally> guides;
};

// Surveys every block and then traces passes over them, in the order of BlockIndex.
class Lighting {
 public:
  // Starts the surveys.
  Lighting(Job& job, const MappedScene& mapped, const Settings& settings);

  std::vector<LitBlock> Run();
  // Whether most light is trapped between surfaces that reflect all of it.
  bool HasEndlessPaths() const { return has_endless_paths_; }

 private:
  struct Pass;

  void StartCache();
  // Returns the number of rays.
  uint64_t Trace(const Pass& pass);
  float Darkness() const;

  Job& job_;
  const MappedScene& mapped_;
  const Settings& settings_;
  std::vector<Ticket> surveys_;
  std::vector<LitBlock> blocks_;
  BounceCache cache_;
  uint32_t passes_done_ = 0;
  bool has_endless_paths_ = false;
};

}  // namespace bakefarm
