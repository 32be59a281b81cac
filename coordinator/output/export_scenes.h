#pragma once

#include "coordinator/gltf/export.h"
#include "coordinator/import/load_scene.h"
#include "coordinator/output/output_folder.h"

namespace bakefarm {

// Stages a .glb file for each of the scene's files. It holds one mesh and one layout at a time.
ExportedScenes ExportScenes(const LoadedScene& loaded, const WorldAtlas& atlas, OutputFolder& output);

}  // namespace bakefarm
