#include "coordinator/import/load_scene.h"

#include <algorithm>

#include "coordinator/check/check_geometry.h"
#include "coordinator/check/check_lights.h"
#include "coordinator/check/missing_textures.h"
#include "coordinator/convert/convert_scene.h"
#include "coordinator/gltf/import.h"
#include "coordinator/gltf/instancing.h"
#include "coordinator/layers/plan_layers.h"
#include "coordinator/lights/lamp_files.h"
#include "coordinator/lights/load_sky.h"

namespace bakefarm {

LoadedScene LoadScene(FileSource& files, const std::filesystem::path& scene, const Settings& settings) {
  Findings findings;
  return LoadScene(files, scene, settings, findings);
}

LoadedScene LoadScene(FileSource& files, const std::filesystem::path& scene, const Settings& settings,
                      Findings& findings) {
  LoadedScene loaded{.name = scene.string()};
  gltf::BlamingScene(loaded.name, [&] {
    loaded.document = convert::ReadAnyScene(files, scene, settings, findings);
    FindMissingTextures(loaded.document, findings);
    gltf::ExpandInstancing(loaded.document);
    loaded.imported = gltf::Import(loaded.document, settings);
    LoadLampFiles(files, scene.parent_path(), loaded.document, loaded.imported);
    DropMissingTextures(loaded.document);
    if (std::ranges::any_of(loaded.imported.scene.materials, &Material::Emits)) {
      FindBlenderUnits(loaded.document.Root(), findings);
    }
  });
  ImportedScene& imported = loaded.imported;
  for (const std::string& note : imported.notes) loaded.report.add_notes(note);
  if (settings.has_sky()) {
    LoadSky(files, settings, imported.scene, imported.unbaked_suns);
  } else if (imported.scene.lamps.empty() && imported.moving_lamps + imported.left_out_lamps == 0 &&
             !imported.has_unbaked_glow && std::ranges::none_of(imported.scene.materials, &Material::Emits)) {
    LoadSky(files, settings, imported.scene);
    FindNoLight(loaded.document.Root(), findings);
  }
  Blaming(loaded.name, [&] { PrepareLights(settings, imported.lamp_names, imported.scene, loaded.report); });
  if (imported.moving_meshes + imported.moving_lamps > 0) {
    loaded.report.add_notes(
        fmt::format("Kept but not baked, as they move or are hidden: {} of the meshes and {} of the lights.",
                    imported.moving_meshes, imported.moving_lamps));
  }
  CheckGeometry(imported, settings, findings);
  findings.AddTo(loaded.report);
  loaded.report.set_instances(imported.scene.instances.size());
  for (const Instance& instance : imported.scene.instances) {
    loaded.report.set_triangles(loaded.report.triangles() +
                                imported.scene.meshes[instance.mesh].triangles.size());
  }
  return loaded;
}

DiskFiles FilesFor(const std::filesystem::path& scene, const Settings& settings) {
  return {scene, {settings.allow_folder().begin(), settings.allow_folder().end()}};
}

}  // namespace bakefarm
