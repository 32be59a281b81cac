#include "coordinator/gltf/material_uvs.h"

namespace bakefarm::gltf {
namespace {

std::string UvName(int set) { return fmt::format("TEXCOORD_{}", set); }

// Texture references of every extension have a "texCoord" too. Returns whether any was changed.
bool Renumber(Json& object, int set) {
  bool changed = false;
  for (const auto& member : object.items()) {
    if (member.key() == "texCoord" && member.value() == 1) {
      member.value() = set;
      changed = true;
    } else if (member.value().is_object() && member.key() != "extras") {
      changed = Renumber(member.value(), set) || changed;
    }
  }
  return changed;
}

}  // namespace

void MoveMaterialsOffTexcoord1(Json& json) {
  if (!json.contains("materials") || !json.contains("meshes")) return;
  std::vector<Json*> with_second_set;
  int free_set = 2;
  for (Json& mesh : json["meshes"]) {
    for (Json& primitive : mesh["primitives"]) {
      if (!primitive["attributes"].contains(UvName(1))) continue;
      with_second_set.push_back(&primitive["attributes"]);
      while (primitive["attributes"].contains(UvName(free_set))) ++free_set;
    }
  }
  bool moved = false;
  for (Json& material : json["materials"]) {
    moved = (!with_second_set.empty() && Renumber(material, free_set)) || moved;
  }
  if (!moved) return;
  for (Json* attributes : with_second_set) {
    // Sets must be numbered without gaps.
    for (int set = 2; set <= free_set; ++set) attributes->emplace(UvName(set), attributes->at(UvName(1)));
  }
}

}  // namespace bakefarm::gltf
