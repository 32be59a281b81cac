#include "coordinator/gltf/instancing.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "coordinator/gltf/nodes.h"

namespace bakefarm::gltf {
namespace {

constexpr const char* kInstancing = "EXT_mesh_gpu_instancing";

Json InstanceValue(const Element& reference, const Accessor& values, size_t index) {
  Accessor::Value value = values.Get(index);
  if (!std::ranges::all_of(value, [](double v) { return std::isfinite(v); })) {
    reference.Fail("is not a finite number at instance {}", index);
  }
  if (values.Width() == 3) return {value[0], value[1], value[2]};
  // A node's rotation must have a length of 1, which a quantized one has only roughly.
  const double length = std::hypot(std::hypot(value[0], value[1]), std::hypot(value[2], value[3]));
  if (length == 0) reference.Fail("is all zeros at instance {}, which is not a rotation", index);
  for (double& part : value) part /= length;
  return value;
}

std::vector<Json> InstanceNodes(const Document& document, const Element& node) {
  const Element attributes = node.Extension(kInstancing)["attributes"];
  const std::vector<std::string> keys = attributes.Keys();
  const auto accessor = [&](const std::string& key) -> const LazyAccessor& {
    return document.accessors[attributes[key].IndexInto(document.Root()["accessors"])];
  };
  std::vector<Json> instances(keys.empty() ? 1 : accessor(keys[0]).Count());
  for (size_t i = 0; i < instances.size(); ++i) {
    instances[i]["name"] = fmt::format("{}_{}", node["name"].Text("node"), i);
  }
  for (const std::string& key : keys) {
    const Accessor values = accessor(key).Load();
    if (values.Count() != instances.size()) {
      attributes[key].Fail("has {} values, but {} has {}", values.Count(), keys[0], instances.size());
    }
    if (key != "TRANSLATION" && key != "ROTATION" && key != "SCALE") continue;
    const std::string_view type = key == "ROTATION" ? "VEC4" : "VEC3";
    if (values.type != type) attributes[key].Fail("must name {} values, not {}", type, values.type);
    for (size_t i = 0; i < instances.size(); ++i) {
      instances[i][absl::AsciiStrToLower(key)] = InstanceValue(attributes[key], values, i);
    }
  }
  return instances;
}

}  // namespace

void ExpandInstancing(Document& document) {
  Json& json = document.json;
  for (size_t index = 0, count = document.Root()["nodes"].Count(); index < count; ++index) {
    const Element source = document.Root()["nodes"].At(index);
    if (!source.Extension(kInstancing)) continue;
    std::vector<Json> instances = source["mesh"] ? InstanceNodes(document, source) : std::vector<Json>();
    Json& node = json["nodes"][index];
    node["extensions"].erase(kInstancing);
    if (node["extensions"].empty()) node.erase("extensions");
    MoveMeshToChildren(json, index, std::move(instances));
  }
  for (const char* list : {"extensionsUsed", "extensionsRequired"}) {
    if (document.Root()[list].Count() == 0) continue;
    std::erase(json[list].get_ref<Json::array_t&>(), Json(kInstancing));
    if (json[list].empty()) json.erase(list);
  }
}

}  // namespace bakefarm::gltf
