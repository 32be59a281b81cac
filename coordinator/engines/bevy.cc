// Bevy has glTF's axes and UVs, and a factor beside each texture.

#include "common/texture/small_formats.h"
#include "coordinator/engines/baked_scene.h"
#include "coordinator/engines/exporting.h"
#include "coordinator/engines/irradiance_volume.h"

namespace bakefarm::engines {
namespace {

// The bake's own KTX2 if it has one, as only a bake can lay charts out for blocks and mips.
std::string BevyPage(const BakedOutput& bake, size_t page) {
  for (const char* key : {"bc6h_ktx2", "rgb9e5_ktx2"}) {
    if (bake.Has(key)) return bake.Read(bake.FileOf(page, key));
  }
  return EncodeSmall({bake.ReadFloats(page, "lightmap")}, v1::FORMAT_RGB9E5_KTX2, 0, 1);
}

}  // namespace

void ExportBevy(Exporting& exporting) {
  using gltf::Json;
  const BakedOutput& bake = exporting.bake;
  const float exposure = exporting.options.exposure;
  std::vector<std::string> images;
  images.reserve(bake.pages.size());
  for (size_t page = 0; page < bake.pages.size(); ++page) {
    images.push_back(exporting.folder.Stage(fmt::format("lightmap_{}.ktx2", page), BevyPage(bake, page)));
  }
  for (size_t index = 0; index < bake.scenes.size(); ++index) {
    BakedScene scene(bake, index);
    for (const BakedInstance& instance : bake.instances_of_scene[index]) {
      const auto [low, high] = std::pair(instance.offset, instance.offset + instance.scale);
      scene.Annotate(instance.node, {{"id", instance.id},
                                     {"image", images[instance.page]},
                                     {"uv_rect", {low.x, low.y, high.x, high.y}}});
    }
    scene.AnnotateLights(!bake.probe_files.empty());
    exporting.folder.Stage(bake.scenes[index], gltf::EncodeGlb(scene.document));
  }
  Json volumes = Json::array();
  for (const std::string& file : bake.probe_files) {
    const IrradianceVolume volume(bake.ReadProbes(file));
    const auto [center, size] = std::pair(volume.bounds.Center(), volume.bounds.Size());
    volumes.push_back(
        {{"voxels", exporting.folder.Stage(fmt::format("volume_{}.ktx2", volumes.size()), volume.ktx2)},
         {"intensity", volume.intensity * exposure},
         {"translation", {center.x, center.y, center.z}},
         {"scale", {size.x, size.y, size.z}}});
  }
  const Json data = {{"format", 1},
                     {"scenes", bake.scenes},
                     {"lightmap_exposure", bake.intensity * exposure},
                     {"irradiance_volumes", volumes}};
  exporting.folder.Stage("bakefarm_bevy.json", data.dump(1) + "\n");
}

}  // namespace bakefarm::engines
