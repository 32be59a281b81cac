#pragma once

#include <filesystem>

#include "coordinator/gltf/document.h"
#include "coordinator/gltf/imported.h"
#include "coordinator/import/file_source.h"

namespace bakefarm {

// Reads the profiles and images of the lamps. Those of EXT_lights_ies are also embedded in the document,
// as the output is one file. `folder` is the scene's. Throws InputError, naming the light and the file.
void LoadLampFiles(FileSource& files, const std::filesystem::path& folder, gltf::Document& document,
                   ImportedScene& imported);

}  // namespace bakefarm
