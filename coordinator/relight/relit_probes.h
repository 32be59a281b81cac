#pragma once

#include <filesystem>
#include <string>

#include "coordinator/relight/new_lighting.h"

namespace bakefarm {

// The bytes of a tile's probe file under new lighting. Throws InputError.
std::string RelitProbes(const std::filesystem::path& probes, const std::filesystem::path& transfer,
                        const NewLighting& lighting);

}  // namespace bakefarm
