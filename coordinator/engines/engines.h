#pragma once

// Turns a bake's output folder into the files that a game engine takes. docs/engines.md describes them.

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace bakefarm::engines {

enum class Engine : uint8_t { kUnity, kGodot, kBevy, kGltf };

struct ExportOptions {
  Engine engine = Engine::kGltf;
  float exposure = 1;  // Multiplies all light.
  // The files that were baked, in the order of the manifest's scenes, if Unity is to keep their meshes.
  std::vector<std::filesystem::path> sources;
};

// Returns notes for the user. Throws InputError, and then leaves the files of `to` as they were.
std::vector<std::string> ExportBake(const std::filesystem::path& from, const std::filesystem::path& to,
                                    const ExportOptions& options);

}  // namespace bakefarm::engines
