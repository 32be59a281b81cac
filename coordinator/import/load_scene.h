#pragma once

#include "common/settings/settings.h"
#include "coordinator/check/findings.h"
#include "coordinator/gltf/document.h"
#include "coordinator/gltf/imported.h"
#include "coordinator/import/file_source.h"
#include "proto/report.pb.h"

namespace bakefarm {

struct LoadedScene {
  std::string name;
  gltf::Document document;
  ImportedScene imported;
  v1::Report report;  // Its notes and findings so far.
};

// Reads every file that a bake needs. Throws InputError, naming the file and the cause.
LoadedScene LoadScene(FileSource& files, const std::filesystem::path& scene, const Settings& settings);
// The same, for a caller that wants what was found before a refusal.
LoadedScene LoadScene(FileSource& files, const std::filesystem::path& scene, const Settings& settings,
                      Findings& findings);

// This machine's files, as far as the settings let a scene read them.
DiskFiles FilesFor(const std::filesystem::path& scene, const Settings& settings);

}  // namespace bakefarm
