#include "coordinator/gltf/nodes.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <nlohmann/json.hpp>

namespace bakefarm::gltf {
namespace {

constexpr double kFarthestM = 1e8;

DVec3 ReadVector(const Element& element, double fallback) {
  const auto [x, y, z] = element.Numbers<3>({fallback, fallback, fallback});
  return {x, y, z};
}

}  // namespace

Transform LocalTransform(const Element& node) {
  if (node["matrix"]) return FromColumns(node["matrix"].Numbers<16>({}));
  const auto [x, y, z, w] = node["rotation"].Numbers<4>({0, 0, 0, 1});
  const double norm = x * x + y * y + z * z + w * w;
  if (norm == 0) node["rotation"].Fail("is all zeros, which is not a rotation");
  const auto turn = [&, axis = DVec3{x, y, z}](DVec3 v) {
    return v + Cross(axis, Cross(axis, v) + v * w) * (2 / norm);
  };
  const DVec3 scale = ReadVector(node["scale"], 1);
  return {turn({scale.x, 0, 0}), turn({0, scale.y, 0}), turn({0, 0, scale.z}),
          ReadVector(node["translation"], 0)};
}

void CheckReach(const Element& node, DVec3 point) {
  if (!IsFinite(point) || Length(point) > kFarthestM) {
    node.Fail("reaches farther from the origin than the limit of {} m", kFarthestM);
  }
}

uint32_t ChooseScene(const Element& root, const std::string& wanted) {
  const Element scenes = root["scenes"];
  if (scenes.Count() == 0 && root["nodes"].Count() > 0) {
    scenes.Fail("is missing, so no node is part of a scene");
  }
  if (wanted.empty()) return root["scene"] ? root["scene"].IndexInto(scenes) : 0;
  std::vector<std::string> choices;
  for (uint32_t index = 0; index < scenes.Count(); ++index) {
    const std::string name = scenes.At(index)["name"].Text("");
    if (name == wanted) return index;
    choices.push_back(fmt::format("{} \"{}\"", index, name));
  }
  if (uint32_t index = 0; absl::SimpleAtoi(wanted, &index) && index < scenes.Count()) return index;
  throw InputError("--gltf-scene: there is no scene \"{}\", only {}", wanted, absl::StrJoin(choices, ", "));
}

std::vector<bool> FindAnimated(const Element& root) {
  std::vector<bool> animated(root["nodes"].Count());
  for (const Element& animation : root["animations"].Items()) {
    for (const Element& channel : animation["channels"].Items()) {
      const Element target = channel["target"];
      if (target["node"]) animated[target["node"].IndexInto(root["nodes"])] = true;
      const std::string pointer = target.Extension("KHR_animation_pointer")["pointer"].Text("");
      const std::vector<std::string_view> steps = absl::StrSplit(pointer, '/');
      size_t node = 0;
      if (steps.size() > 2 && steps[1] == "nodes" && absl::SimpleAtoi(steps[2], &node) &&
          node < animated.size()) {
        animated[node] = true;
      }
    }
  }
  return animated;
}

uint32_t MoveMeshToChildren(Json& json, size_t parent, std::vector<Json> children) {
  Json& nodes = json["nodes"];
  const uint32_t first = nodes.size();
  for (const char* key : {"mesh", "skin", "weights"}) {
    if (!nodes[parent].contains(key)) continue;
    for (Json& child : children) child[key] = nodes[parent][key];
    nodes[parent].erase(key);
  }
  for (Json& child : children) {
    nodes[parent]["children"].push_back(nodes.size());
    nodes.push_back(std::move(child));
  }
  return first;
}

}  // namespace bakefarm::gltf
