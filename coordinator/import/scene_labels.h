#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "coordinator/import/file_source.h"

namespace bakefarm {

// Gives each of a scene's files a label of its own: its name without the extension, and with only as many
// of its folders as tell it from the others. The label of a lone file is empty, and a repeat counts once.
std::map<std::string, std::filesystem::path> LabelScenes(const ScenePaths& scenes);

// For people, as in "a.glb and 2 more files".
std::string NameOfScenes(const ScenePaths& scenes);

}  // namespace bakefarm
