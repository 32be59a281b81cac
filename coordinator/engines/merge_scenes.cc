#include "coordinator/engines/merge_scenes.h"

#include <absl/strings/str_split.h>

#include <algorithm>

#include "coordinator/gltf/nodes.h"

namespace bakefarm::engines {
namespace {

using gltf::Json;

// An array, and the places that hold indices into it. A star is every item or member.
struct Numbered {
  std::string_view array;
  std::string_view uses;
};

constexpr auto kNumbered = std::to_array<Numbered>({
    {"/accessors",
     "meshes/*/primitives/*/attributes/* meshes/*/primitives/*/indices meshes/*/primitives/*/targets/*/* "
     "skins/*/inverseBindMatrices animations/*/samplers/*/input animations/*/samplers/*/output "
     "nodes/*/extensions/EXT_mesh_gpu_instancing/attributes/*"},
    {"/nodes",
     "scenes/*/nodes/* nodes/*/children/* nodes/*/extensions/MSFT_lod/ids/* skins/*/joints/* "
     "skins/*/skeleton "
     "animations/*/channels/*/target/node"},
    {"/meshes", "nodes/*/mesh"},
    {"/skins", "nodes/*/skin"},
    {"/cameras", "nodes/*/camera"},
    {"/animations", ""},
    {"/materials",
     "meshes/*/primitives/*/material materials/*/extensions/MSFT_lod/ids/* "
     "meshes/*/primitives/*/extensions/KHR_materials_variants/mappings/*/material"},
    {"/textures",
     "materials/*/*/index materials/*/pbrMetallicRoughness/*/index materials/*/extensions/*/*/index "
     "materials/*/extensions/MOZ_lightmap/index"},
    {"/images", "textures/*/source textures/*/extensions/*/source"},
    {"/samplers", "textures/*/sampler"},
    {"/extensions/KHR_lights_punctual/lights", "nodes/*/extensions/KHR_lights_punctual/light"},
    {"/extensions/KHR_materials_variants/variants",
     "meshes/*/primitives/*/extensions/KHR_materials_variants/mappings/*/variants/*"},
});

constexpr auto kMergeablePrefixes = std::to_array<std::string_view>(
    {"KHR_materials_", "KHR_texture_", "EXT_texture_", "KHR_lights_punctual", "KHR_mesh_quantization",
     "KHR_node_visibility", "EXT_mesh_gpu_instancing", "MSFT_lod", "MOZ_lightmap"});

void ShiftIndices(Json& json, std::span<const std::string> path, size_t by) {
  if (path.empty()) {
    if (json.is_number_integer()) json = json.get<size_t>() + by;
  } else if (path[0] != "*") {
    if (json.contains(path[0])) ShiftIndices(json[path[0]], path.subspan(1), by);
  } else if (json.is_structured()) {
    for (const auto& item : json.items()) {
      if (item.key() != "extras") ShiftIndices(item.value(), path.subspan(1), by);
    }
  }
}

}  // namespace

void UseExtension(Json& json, const std::string& name, const char* list) {
  if (std::find(json[list].begin(), json[list].end(), name) == json[list].end()) json[list].push_back(name);
}

void MergeScene(gltf::Document& into, gltf::Document other) {
  for (const char* list : {"extensionsUsed", "extensionsRequired"}) {
    for (const gltf::Element& item : other.Root()[list].Items()) {
      const std::string name = item.Text();
      if (std::ranges::none_of(kMergeablePrefixes,
                               [&](std::string_view prefix) { return name.starts_with(prefix); })) {
        throw InputError("uses {}, so it cannot be merged with the other scenes into one file", name);
      }
      UseExtension(into.json, name, list);
    }
  }
  for (const auto& [array, uses] : kNumbered) {
    const Json::json_pointer at{std::string(array)};
    const size_t shift = into.json.contains(at) ? into.json[at].size() : 0;
    for (const std::string_view use : absl::StrSplit(uses, ' ', absl::SkipEmpty())) {
      const std::vector<std::string> path = absl::StrSplit(use, '/');
      ShiftIndices(other.json, path, shift);
    }
  }
  const Json roots = other.json["scenes"][gltf::ChooseScene(other.Root(), "")].value("nodes", Json::array());
  for (const Json& root : roots) {
    into.json["scenes"][gltf::ChooseScene(into.Root(), "")]["nodes"].push_back(root);
  }
  for (const Numbered& numbered : kNumbered) {
    const Json::json_pointer at{std::string(numbered.array)};
    if (!other.json.contains(at)) continue;
    for (Json& item : other.json[at]) into.json[at].push_back(std::move(item));
  }
  std::ranges::move(other.accessors, std::back_inserter(into.accessors));
  std::ranges::move(other.images, std::back_inserter(into.images));
}

}  // namespace bakefarm::engines
