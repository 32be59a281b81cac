#include "coordinator/engines/baked_scene.h"

#include <unordered_map>

#include "coordinator/gltf/nodes.h"
#include "coordinator/gltf/primitives.h"
#include "coordinator/output/manifest.h"

namespace bakefarm::engines {
namespace {

// In the importer's order, which decides the numbers of repeated paths.
std::vector<BakedScene::Node> WalkNodes(const gltf::Element& root) {
  struct Visit {
    uint32_t node;
    BakedScene::Node parent;
  };
  const gltf::Element all = root["nodes"];
  std::vector<BakedScene::Node> nodes(all.Count());
  std::vector<bool> seen(all.Count());
  std::unordered_map<std::string, int> uses;
  std::vector<Visit> stack;
  const auto push = [&](const gltf::Element& list, const BakedScene::Node& parent) {
    for (size_t i = list.Count(); i-- > 0;) stack.push_back({list.At(i).IndexInto(all), parent});
  };
  push(root["scenes"].At(gltf::ChooseScene(root, ""))["nodes"], {});
  while (!stack.empty()) {
    const auto [index, parent] = std::move(stack.back());
    stack.pop_back();
    if (seen[index]) continue;
    seen[index] = true;
    const gltf::Element node = all.At(index);
    const std::string wanted = parent.path + node["name"].Text("node");
    auto& [path, to_world] = nodes[index] = {wanted, parent.to_world * gltf::LocalTransform(node)};
    while (!uses.try_emplace(path, 1).second) path = fmt::format("{}#{}", wanted, ++uses[wanted]);
    push(node.Extension("MSFT_lod")["ids"], parent);
    push(node["children"], {path + "/", to_world});
  }
  return nodes;
}

}  // namespace

BakedScene::BakedScene(const BakedOutput& bake, size_t scene)
    : document(bake.ReadScene(scene)), nodes(WalkNodes(document.Root())) {
  const auto labelled = bake.light_prefixes.find(bake.scenes[scene]);
  const bool has_label = bake.scenes[scene] != kSceneFile;
  if (has_label && labelled == bake.light_prefixes.end()) return;
  const std::string prefix = has_label ? labelled->second : "";
  for (uint32_t node = 0; node < nodes.size(); ++node) {
    const auto light = bake.lights.find(prefix + nodes[node].path);
    if (light != bake.lights.end() && document.Root()["nodes"].At(node).Extension("KHR_lights_punctual")) {
      lights.emplace(node, light->second);
    }
  }
}

void BakedScene::ForEachFace(const BakedInstance& instance, Int2 page_size,
                             const std::function<void(const Face&)>& visit) const {
  const Transform& to_world = nodes[instance.node].to_world;
  for (const gltf::Element& primitive : TrianglePrimitivesOf(document.Root(), instance.node)) {
    const gltf::Accessor uvs = AttributeOf(document, primitive, "TEXCOORD_1");
    const bool flat = !primitive["attributes"]["NORMAL"];
    const gltf::Accessor vectors = AttributeOf(document, primitive, flat ? "POSITION" : "NORMAL");
    const std::vector<uint32_t> corners = gltf::CornersOf(document, primitive);
    for (size_t first = 0; first + 2 < corners.size(); first += 3) {
      Face face;
      for (size_t c = 0; c < 3; ++c) {
        const Vec2 uv = instance.PageUv(Vec2At(uvs, corners[first + c]));
        face.texels[c] = Min(Max({}, uv), {1, 1}) * page_size.As<float>();
        face.normals[c] = Vec3At(vectors, corners[first + c]);
      }
      if (flat) face.normals.fill(UnitNormal(face.normals));
      for (Vec3& normal : face.normals) normal = to_world.Normal(normal);
      visit(face);
    }
  }
}

void BakedScene::Annotate(uint32_t node, gltf::Json facts) {
  gltf::Json& extras = document.json["nodes"][node]["extras"];
  if (!extras.is_object() && !extras.is_null()) extras = {{"value", extras}};
  extras["baked_lighting"] = std::move(facts);
}

void BakedScene::AnnotateLights(bool has_probes) {
  for (const auto& [node, light] : lights) {
    gltf::Json facts = {{"baked", !light.IsMixed()}};
    if (has_probes && !light.IsMixed()) facts["in_probes"] = true;
    Annotate(node, std::move(facts));
  }
}

std::vector<gltf::Element> TrianglePrimitivesOf(const gltf::Element& root, uint32_t node) {
  std::vector<gltf::Element> primitives =
      root["meshes"].At(root["nodes"].At(node)["mesh"].IndexInto(root["meshes"]))["primitives"].Items();
  std::erase_if(primitives, [](const gltf::Element& primitive) {
    return gltf::ModeOf(primitive) != gltf::Mode::kTriangles || !primitive["attributes"]["POSITION"];
  });
  return primitives;
}

gltf::Accessor AttributeOf(const gltf::Document& document, const gltf::Element& primitive,
                           std::string_view name) {
  return document.accessors[primitive["attributes"][name].IndexInto(document.Root()["accessors"])].Load();
}

}  // namespace bakefarm::engines
