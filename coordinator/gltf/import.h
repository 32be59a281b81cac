#pragma once

#include <unordered_map>

#include "common/settings/settings.h"
#include "coordinator/gltf/document.h"
#include "coordinator/gltf/import_materials.h"
#include "coordinator/gltf/imported.h"
#include "coordinator/objects/object_settings.h"

namespace bakefarm::gltf {

// Gathers the static meshes and lights of any number of files into one scene. The sky is left black, and
// the lamps' files unread.
class Importer {
 public:
  // Both must outlive this.
  Importer(const Settings& settings, ImportedScene& into);

  // Takes one of the document's scenes, and returns its index. GPU instances must have been expanded. A
  // `label` that is not empty starts each id.
  uint32_t Add(const Document& document, const std::string& label);
  // Adds the settings' lamps, and sorts the instances into tiles.
  void Finish();

 private:
  class FileReader;

  const Settings& settings_;
  ImportedScene& result_;
  ObjectResolver objects_;
  KnownImages images_;
  std::unordered_map<std::string, int> id_uses_;
  std::vector<PlacedInstance> placed_;
  uint32_t files_ = 0;
  uint32_t last_detail_number_ = 0;
};

// All of that for one file.
ImportedScene Import(const Document& document, const Settings& settings);

}  // namespace bakefarm::gltf
