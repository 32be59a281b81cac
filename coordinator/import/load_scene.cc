#include "coordinator/import/load_scene.h"

#include <algorithm>

#include "coordinator/check/check_geometry.h"
#include "coordinator/check/check_lights.h"
#include "coordinator/check/missing_textures.h"
#include "coordinator/convert/convert_scene.h"
#include "coordinator/gltf/import.h"
#include "coordinator/gltf/instancing.h"
#include "coordinator/import/scene_labels.h"
#include "coordinator/layers/plan_layers.h"
#include "coordinator/lights/lamp_files.h"
#include "coordinator/lights/load_sky.h"
#include "coordinator/plan/cut_at_tiles.h"
#include "coordinator/probes/given_positions.h"

namespace bakefarm {
namespace {

void ImportFiles(FileSource& files, const Settings& settings, Findings& findings, LoadedScene& loaded) {
  ImportedScene& imported = loaded.imported;
  gltf::Importer importer(settings, imported);
  int files_with_suns = 0;
  for (SceneFile& file : loaded.files) {
    gltf::BlamingScene(file.path.string(), [&] {
      gltf::Document& document = file.document = convert::ReadAnyScene(files, file.path, settings, findings);
      FindMissingTextures(document, findings);
      gltf::ExpandInstancing(document);
      const size_t earlier_lamps = imported.scene.lamps.size();
      const uint32_t scene = importer.Add(document, file.label);
      if (settings.has_gltf_scene()) document.json["scene"] = scene;
      if (std::ranges::count(std::span(imported.scene.lamps).subspan(earlier_lamps), LampKind::kSun,
                             &Lamp::kind) > 0) {
        ++files_with_suns;
      }
      if (&file == &loaded.files.back()) importer.Finish();
      LoadLampFiles(files, file.path.parent_path(), document, imported);
      DropMissingTextures(document);
      document.json.erase("bufferViews");  // Nothing more reads them, and they may be many.
      if (std::ranges::any_of(imported.scene.materials, &Material::Emits)) {
        FindBlenderUnits(document.Root(), findings);
      }
    });
  }
  if (files_with_suns > 1) {
    imported.notes.push_back(fmt::format(
        "{} of the files have a sun, and their light adds up. If they share one, export it only once.",
        files_with_suns));
  }
}

}  // namespace

LoadedScene LoadScene(FileSource& files, const ScenePaths& scenes, const Settings& settings) {
  Findings findings;
  return LoadScene(files, scenes, settings, findings);
}

LoadedScene LoadScene(FileSource& files, const ScenePaths& scenes, const Settings& settings,
                      Findings& findings) {
  LoadedScene loaded{.name = NameOfScenes(scenes)};
  for (const auto& [label, path] : LabelScenes(scenes)) loaded.files.push_back({path, label});
  ImportFiles(files, settings, findings, loaded);
  ImportedScene& imported = loaded.imported;
  imported.probe_positions = LoadProbePositions(files, settings);
  if (settings.has_sky()) {
    LoadSky(files, settings, imported.scene, imported.unbaked_suns);
  } else if (imported.scene.lamps.empty() && imported.moving_lamps + imported.left_out_lamps == 0 &&
             !imported.has_unbaked_glow && std::ranges::none_of(imported.scene.materials, &Material::Emits)) {
    LoadSky(files, settings, imported.scene);
    FindNoLight(loaded.files[0].document.Root(), findings);
  }
  Blaming(loaded.name, [&] { PrepareLights(settings, imported.lamp_names, imported.scene, loaded.report); });
  if (imported.moving_meshes + imported.moving_lamps > 0) {
    imported.notes.push_back(
        fmt::format("Kept but not baked, as they move or are hidden: {} of the meshes and {} of the lights.",
                    imported.moving_meshes, imported.moving_lamps));
  }
  if (std::ranges::count(settings.outputs(), v1::OUTPUT_VERTEX) > 0 &&
      std::ranges::none_of(imported.instances, &InstanceSource::vertex_lit)) {
    loaded.report.add_notes("The vertex output is empty, as no object has vertex_lit = true.");
  }
  CheckGeometry(imported, settings, findings);
  findings.AddTo(loaded.report);
  loaded.report.set_instances(imported.scene.instances.size());
  for (const Instance& instance : imported.scene.instances) {
    loaded.report.set_triangles(loaded.report.triangles() + imported.meshes[instance.mesh].triangles);
  }
  CutAtTiles(imported, settings);  // The counts and findings are of the scene as its artist knows it.
  for (const std::string& note : imported.notes) loaded.report.add_notes(note);
  return loaded;
}

DiskFiles FilesFor(const ScenePaths& scenes, const Settings& settings) {
  return {scenes, {settings.allow_folder().begin(), settings.allow_folder().end()}};
}

}  // namespace bakefarm
