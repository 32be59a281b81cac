#include "coordinator/import/load_scene.h"

#include <algorithm>

#include "common/settings/values.h"
#include "common/system/files.h"
#include "coordinator/gltf/import.h"

namespace bakefarm {
namespace {

Image ReadSky(FileSource& files, const std::string& setting) {
  if (const std::optional<Rgb> radiance = ParseColor(setting)) return Image(Int2{1, 1}, *radiance);
  std::filesystem::path file;
  try {
    file = files.Locate(setting, FileSource::Asker::kUser);
  } catch (const InputError& error) {
    throw InputError("--sky: \"{}\" is not three numbers from 0 up, as in 0.3,0.4,0.6, and as a file it {}",
                     setting, error.what());
  }
  return Blaming(setting, [&] {
    Image sky = DecodeLinearImage(ReadFile(file));
    sky.rect.ForEach([&](Int2 p) {
      if (!IsFinite(sky[p])) throw InputError("pixel ({}, {}) of the sky is not a finite number", p.x, p.y);
      sky[p] = Max(sky[p], {});  // Resampling leaves small negative values.
    });
    return sky;
  });
}

}  // namespace

LoadedScene LoadScene(FileSource& files, const std::filesystem::path& scene, const Settings& settings) {
  LoadedScene loaded{.name = scene.string()};
  gltf::BlamingScene(loaded.name, [&] {
    loaded.document = gltf::ReadDocument(files, scene);
    loaded.imported = gltf::Import(loaded.document, settings);
  });
  ImportedScene& imported = loaded.imported;
  if (settings.has_sky()) {
    imported.scene.sky = ReadSky(files, settings.sky());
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
