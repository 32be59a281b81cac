#pragma once

#include <string>
#include <vector>

#include "coordinator/gltf/imported.h"
#include "coordinator/stages/shared_scene.h"

namespace bakefarm {

struct LayoutResult {
  Atlas atlas;
  uint64_t charts = 0;  // Counting each shared one once.
  uint64_t buried_charts = 0;
  std::vector<std::string> notes;  // On the meshes' own lightmap UVs.
};

// Unwraps and packs. If the pages then exceed `max_texels`, it does so again with larger texels.
LayoutResult LayOut(Job& job, const ImportedScene& imported, const SharedScene& shared,
                    const Settings& settings, double texel_size_m);

}  // namespace bakefarm
