#pragma once

#include <filesystem>

#include "common/settings/settings.h"

namespace bakefarm {

// Reads TOML. Its paths are relative to the file. Throws InputError, naming the line.
Settings ReadSettingsFile(const std::filesystem::path& file);

}  // namespace bakefarm
