#pragma once

#include <filesystem>

namespace CLI {
class App;
}

namespace bakefarm {

// Gives each flag that the command line left out the value of its key in a TOML file, where the key of
// --texel-size is texel_size. Throws InputError, naming the line.
void ApplySettingsFile(const std::filesystem::path& file, CLI::App& command);

}  // namespace bakefarm
