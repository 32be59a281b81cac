#pragma once

#include "common/settings/settings.h"
#include "coordinator/import/file_source.h"

namespace bakefarm {

// Prints what a bake into `folder` would take, and then throws InputError if it would be refused.
void DryRun(const ScenePaths& scenes, const Settings& settings, const std::filesystem::path& folder,
            bool json);

}  // namespace bakefarm
