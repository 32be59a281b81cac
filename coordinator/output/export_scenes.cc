#include "coordinator/output/export_scenes.h"

#include <algorithm>

#include "coordinator/output/manifest.h"

namespace bakefarm {

ExportedScenes ExportScenes(const LoadedScene& loaded, const WorldAtlas& atlas, OutputFolder& output) {
  const ImportedScene& imported = loaded.imported;
  std::vector<std::vector<uint32_t>> of_file(loaded.files.size());
  for (uint32_t i = 0; i < imported.instances.size(); ++i) {
    if (imported.scene.instances[i].traits.IsLightmapped()) of_file[imported.instances[i].file].push_back(i);
  }
  ExportedScenes exported;
  for (size_t i = 0; i < loaded.files.size(); ++i) {
    const SceneFile& file = loaded.files[i];
    FileWriter glb = output.Begin(exported.names.emplace_back(SceneFileName(file.label)));
    std::vector<gltf::MappedNode> nodes = gltf::BlamingScene(file.path.string(), [&] {
      return gltf::Export(file.document, imported, std::move(of_file[i]), atlas,
                          [&](std::string_view part) { glb.Append(part); });
    });
    glb.Sync();
    std::ranges::move(nodes, std::back_inserter(exported.nodes));
  }
  return exported;
}

}  // namespace bakefarm
