#include "coordinator/rebake/fingerprint.h"

#include "common/version.h"
#include "coordinator/layers/plan_layers.h"
#include "coordinator/plan/packing_rules.h"

namespace bakefarm {
namespace {

template <typename T>
std::vector<Digest> DigestsOf(const std::vector<T>& values) {
  std::vector<Digest> digests;
  digests.reserve(values.size());
  for (const T& value : values) digests.push_back(Encode(value).Id());
  return digests;
}

// The digest of what a number stands for. The number is then cleared.
Digest TakeReference(uint32_t& number, const std::vector<Digest>& digests) {
  return number == kNone ? Digest() : digests[std::exchange(number, 0)];
}

Digest ShapeOf(const StoredMesh& stored) {
  Mesh mesh = stored.mesh.Load();
  RenumberMaterials(mesh, stored.materials, {});
  MeshSource source = stored.source.Load();
  source.gltf_mesh = 0;
  source.name.clear();
  return DigestOf(Encode(mesh).Id() + Encode(source).Id());
}

}  // namespace

// Levels of detail are numbered through the whole scene, so only their kind counts.
Digest InstancePrint::Whole() const {
  Traits plain = traits;
  plain.lod_group = std::min(traits.lod_group, 1U);
  plain.lod_level = std::min(traits.lod_level, 1U);
  return DigestOf(shape + look + EncodeBytes(to_world) + EncodeBytes(plain));
}

Fingerprint Fingerprint::Of(const ImportedScene& world, const Settings& settings) {
  const Scene& scene = world.scene;
  const std::vector<Digest> images = DigestsOf(scene.images);
  std::vector<Digest> materials;
  for (Material material : scene.materials) {
    Digest textures;
    for (TextureUse* use : Material::Textures(material)) textures += TakeReference(use->image, images);
    materials.push_back(DigestOf(EncodeBytes(material) + textures));
  }

  std::vector<InstancePrint> of_mesh;
  for (const StoredMesh& mesh : world.meshes) {
    InstancePrint& print = of_mesh.emplace_back(InstancePrint{.shape = ShapeOf(mesh)});
    for (const uint32_t material : mesh.materials) {
      print.look = DigestOf(print.look + materials[material]);
      print.glow = std::max<double>(print.glow, Brightness(scene.materials[material].emission));
    }
  }

  Fingerprint result{.layout_settings = DigestOf(LayoutSettings(settings).SerializeAsString() +
                                                 PackingFor(settings).SerializeAsString()),
                     .finish_settings = DigestOf(FinishSettings(settings).SerializeAsString())};
  for (size_t i = 0; i < scene.instances.size(); ++i) {
    const Instance& instance = scene.instances[i];
    const InstancePrint& mesh = of_mesh[instance.mesh];
    result.instances.push_back({world.instances[i].id, mesh.shape, mesh.look, instance.to_world,
                                instance.traits, instance.to_world.Around(world.meshes[instance.mesh].bounds),
                                mesh.glow * instance.traits.glow.Most()});
  }

  Settings general = SampleSettings(settings);
  general.clear_object();  // The scene shows what these did.
  general.clear_light();
  std::string everywhere = general.SerializeAsString() + Encode(scene.sky).Id() +
                           EncodeBytes(world.probe_positions) +
                           EncodeBytes(PlanLayers(settings, scene.light_names));
  const std::vector<Digest> profiles = DigestsOf(scene.profiles);
  for (Lamp lamp : scene.lamps) {
    const Digest files = TakeReference(lamp.profile, profiles) + TakeReference(lamp.image, images);
    const Digest id = DigestOf(EncodeBytes(lamp) + files);
    if (lamp.kind == LampKind::kSun) {
      everywhere += id;
    } else {
      result.lamps.push_back({id, lamp});
    }
  }
  result.sample_settings = DigestOf(everywhere);
  return result;
}

Digest Fingerprint::BakeId() const {
  return DigestOf(EncodeBytes(kTaskRevision) + sample_settings + EncodeBytes(instances) + EncodeBytes(lamps));
}

}  // namespace bakefarm
