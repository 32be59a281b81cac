#include "coordinator/import/load_scene.h"

#include <algorithm>

#include "coordinator/gltf/import.h"
#include "coordinator/lights/load_sky.h"

namespace bakefarm {

LoadedScene LoadScene(FileSource& files, const std::filesystem::path& scene, const Settings& settings) {
  LoadedScene loaded{.name = scene.string()};
  gltf::BlamingScene(loaded.name, [&] {
    loaded.document = gltf::ReadDocument(files, scene);
    loaded.imported = gltf::Import(loaded.document, settings);
  });
  ImportedScene& imported = loaded.imported;
  if (settings.has_sky()) {
    LoadSky(files, settings, imported.scene);
  } else if (imported.scene.lamps.empty() && imported.moving_lamps == 0 &&
             std::ranges::none_of(imported.scene.materials, &Material::Emits)) {
    imported.scene.sky = Image(Int2{1, 1}, Rgb{1, 1, 1});
    loaded.report.add_notes("The scene has no light, so a white sky lights it. Use --sky to choose another.");
  }
  if (imported.moving_meshes + imported.moving_lamps > 0) {
    loaded.report.add_notes(
        fmt::format("Kept but not baked, as they move or are hidden: {} of the meshes and {} of the lights.",
                    imported.moving_meshes, imported.moving_lamps));
  }
  return loaded;
}

DiskFiles FilesFor(const std::filesystem::path& scene, const Settings& settings) {
  return {scene, {settings.allow_folder().begin(), settings.allow_folder().end()}};
}

}  // namespace bakefarm
