#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "coordinator/relight/new_lighting.h"

namespace bakefarm {

// Writes an ordinary output folder from the transfer data in another, with no rays. Returns what the user
// should know. Throws InputError.
std::vector<std::string> Relight(const std::filesystem::path& from, const std::filesystem::path& to,
                                 const RelightRequest& request);

}  // namespace bakefarm
