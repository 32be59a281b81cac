#pragma once

#include <assimp/IOSystem.hpp>
#include <optional>

#include "coordinator/import/file_source.h"

namespace bakefarm::convert {

// Finds a file that an OBJ or FBX scene names. Such names are often paths on the artist's machine, as in
// C:\art\maps\wall.png, so ever shorter ends of one are tried beside the scene. Throws as LocateAny() does.
std::filesystem::path LocateSideFile(FileSource& files, const std::filesystem::path& scene,
                                     std::string_view name);

// All that Assimp can see of the file system: the scene, and the material libraries that it may read.
class AssimpFiles final : public Assimp::IOSystem {
 public:
  AssimpFiles(FileSource& files, std::filesystem::path scene);

  // What to ask Assimp to read. It has no folder, so the scene's names for other files arrive as written.
  const std::string& SceneName() const { return scene_name_; }

  bool Exists(const char* name) const override { return name == scene_name_; }
  char getOsSeparator() const override { return '/'; }
  Assimp::IOStream* Open(const char* name, const char* mode) override;
  void Close(Assimp::IOStream* stream) override;

  // Assimp carries on without a material library, so the complaints wait here.
  std::optional<std::string> missing, refused;

 private:
  FileSource& files_;
  std::filesystem::path scene_, scene_file_;
  std::string scene_name_;
};

}  // namespace bakefarm::convert
