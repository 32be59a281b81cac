#pragma once

#include <filesystem>
#include <vector>

namespace bakefarm {

// The probe files of a finished bake, one for each tile. Throws InputError if it has none.
std::vector<std::filesystem::path> ProbeFilesOf(const std::filesystem::path& folder);

}  // namespace bakefarm
