#include "coordinator/check/missing_textures.h"

#include "common/image/image_codec.h"

namespace bakefarm {
namespace {

using gltf::Element;
using gltf::Json;

// The missing image of each texture that has no other.
std::map<uint64_t, uint32_t> LostTextures(const gltf::Document& document) {
  std::map<uint64_t, uint32_t> lost;
  const Element textures = document.Root()["textures"];
  for (size_t i = 0; i < textures.Count(); ++i) {
    const Element texture = textures.At(i);
    std::vector<uint32_t> images;
    if (texture["source"]) images.push_back(texture["source"].Whole());
    for (const std::string& name :
         texture["extensions"] ? texture["extensions"].Keys() : std::vector<std::string>()) {
      if (const Element source = texture.Extension(name)["source"]) images.push_back(source.Whole());
    }
    if (!images.empty() && std::ranges::all_of(images, [&](uint32_t image) {
          return document.missing_images.contains(image);
        })) {
      lost[i] = images[0];
    }
  }
  return lost;
}

// Erases a material's references to lost textures, at any depth, and lists their images.
void EraseUses(Json& object, const std::map<uint64_t, uint32_t>& lost, std::vector<uint32_t>& images) {
  if (!object.is_object()) return;
  for (auto member = object.begin(); member != object.end();) {
    const bool is_use = member.key().ends_with("Texture") && member->contains("index") &&
                        member->at("index").is_number_integer();
    if (const auto found = is_use ? lost.find(member->at("index").get<uint64_t>()) : lost.end();
        found != lost.end()) {
      images.push_back(found->second);
      member = object.erase(member);
      continue;
    }
    if (member.key() != "extras") EraseUses(*member, lost, images);
    ++member;
  }
}

}  // namespace

void FindMissingTextures(const gltf::Document& document, Findings& findings) {
  if (document.missing_images.empty()) return;
  const Element root = document.Root();
  const std::map<uint64_t, uint32_t> lost = LostTextures(document);
  std::vector<std::vector<uint32_t>> of_material(root["materials"].Count());
  for (size_t i = 0; i < of_material.size(); ++i) {
    Json copy = document.json["materials"][i];
    EraseUses(copy, lost, of_material[i]);
  }
  std::map<uint32_t, std::string> users;
  std::vector<bool> seen(root["meshes"].Count());
  for (const Element& node : root["nodes"].Items()) {
    if (!node["mesh"] || seen[node["mesh"].IndexInto(root["meshes"])]) continue;
    seen[node["mesh"].Whole()] = true;
    for (const Element& primitive : root["meshes"].At(node["mesh"].Whole())["primitives"].Items()) {
      if (!primitive["material"]) continue;
      for (const uint32_t image :
           std::exchange(of_material[primitive["material"].IndexInto(root["materials"])], {})) {
        users.try_emplace(image, node["name"].Text("node"));
      }
    }
  }
  for (const auto& [image, complaint] : document.missing_images) {
    findings.Add("missing_texture", users[image], fmt::format("a texture {}.", complaint));
  }
}

void DropMissingTextures(gltf::Document& document) {
  if (document.missing_images.empty()) return;
  const std::map<uint64_t, uint32_t> lost = LostTextures(document);
  std::vector<uint32_t> unused;
  for (size_t i = 0; i < document.Root()["materials"].Count(); ++i) {
    EraseUses(document.json["materials"][i], lost, unused);
  }

  // A texture that has alternatives keeps those that are there.
  const auto is_missing = [&](const Json& user) {
    return user.contains("source") && document.missing_images.contains(Element(user)["source"].Whole());
  };
  for (size_t i = 0; i < document.Root()["textures"].Count(); ++i) {
    Json& texture = document.json["textures"][i];
    if (is_missing(texture)) texture.erase("source");
    if (!texture.contains("extensions")) continue;
    std::erase_if(texture["extensions"].get_ref<Json::object_t&>(),
                  [&](const auto& member) { return is_missing(member.second); });
  }
  const StoredBlob blank(Blob(EncodePng(ByteImage(Int2{1, 1}))));
  for (const auto& missing : std::exchange(document.missing_images, {})) {
    document.images[missing.first] = blank;
  }
}

}  // namespace bakefarm
