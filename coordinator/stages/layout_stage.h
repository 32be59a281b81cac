#pragma once

#include "coordinator/gltf/imported.h"
#include "coordinator/stages/shared_scene.h"

namespace bakefarm {

// Unwraps and packs. If the pages then exceed `max_texels`, it does so again with larger texels.
Atlas LayOut(Job& job, const ImportedScene& imported, const SharedScene& shared, const Settings& settings,
             double texel_size_m, v1::Report& report);

}  // namespace bakefarm
