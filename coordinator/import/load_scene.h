#pragma once

#include "common/settings/settings.h"
#include "coordinator/check/findings.h"
#include "coordinator/gltf/document.h"
#include "coordinator/gltf/imported.h"
#include "coordinator/import/file_source.h"
#include "proto/report.pb.h"

namespace bakefarm {

struct SceneFile {
  std::filesystem::path path;
  std::string label;  // Tells it from the scene's other files. Empty if there are none.
  gltf::Document document;
};

struct LoadedScene {
  std::string name;
  std::vector<SceneFile> files;  // In order of label. Only the export needs them.
  ImportedScene imported;
  v1::Report report;  // Its notes and findings so far.
};

// Reads every file that a bake needs, and cuts what is larger than a tile. Throws InputError, naming the file
// and the cause.
LoadedScene LoadScene(FileSource& files, const ScenePaths& scenes, const Settings& settings);
// The same, for a caller that wants what was found before a refusal.
LoadedScene LoadScene(FileSource& files, const ScenePaths& scenes, const Settings& settings,
                      Findings& findings);
inline LoadedScene LoadScene(FileSource& files, const std::filesystem::path& scene,
                             const Settings& settings) {
  return LoadScene(files, ScenePaths{scene}, settings);
}

// This machine's files, as far as the settings let a scene read them.
DiskFiles FilesFor(const ScenePaths& scenes, const Settings& settings);
inline DiskFiles FilesFor(const std::filesystem::path& scene, const Settings& settings) {
  return FilesFor(ScenePaths{scene}, settings);
}

}  // namespace bakefarm
