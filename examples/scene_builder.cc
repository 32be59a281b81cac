#include "examples/scene_builder.h"

#include <algorithm>

#include "common/system/files.h"

namespace bakefarm::examples {

Json ToJson(Vec3 v) { return {v.x, v.y, v.z}; }

Json Matte(Rgb albedo, const Json& more) {
  Json material = {{"pbrMetallicRoughness",
                    {{"baseColorFactor", {albedo.x, albedo.y, albedo.z, 1}}, {"metallicFactor", 0}}}};
  material.merge_patch(more);
  return material;
}

Json Glowing(Rgb emission, Rgb albedo) {
  const float peak = MaxComponent(emission);
  return Matte(albedo, {{"emissiveFactor", ToJson(Min(emission / peak, {1, 1, 1}))},
                        {"extensions", {{"KHR_materials_emissive_strength", {{"emissiveStrength", peak}}}}}});
}

Json Glass(Rgb tint) {
  return Matte(tint, {{"extensions", {{"KHR_materials_transmission", {{"transmissionFactor", 1}}}}}});
}

Json Aimed(Vec3 from, Vec3 direction) {
  const Vec3 d = Normalize(direction);
  const float half_yaw = std::atan2(-d.x, -d.z) / 2;
  const float half_pitch = std::asin(std::clamp(d.y, -1.0F, 1.0F)) / 2;
  return {{"translation", ToJson(from)},
          {"rotation",
           {std::cos(half_yaw) * std::sin(half_pitch), std::sin(half_yaw) * std::cos(half_pitch),
            -std::sin(half_yaw) * std::sin(half_pitch), std::cos(half_yaw) * std::cos(half_pitch)}}};
}

SceneBuilder::SceneBuilder() {
  document_.json = Json::parse(R"({"asset": {"version": "2.0", "generator": "bakefarm"}, "scene": 0,
                                   "scenes": [{"nodes": [0]}], "nodes": [{"name": "Root"}]})");
}

uint32_t SceneBuilder::Append(const char* array, Json item) {
  document_.json[array].push_back(std::move(item));
  return document_.json[array].size() - 1;
}

void SceneBuilder::UseExtension(const std::string& name) {
  Json& used = document_.json["extensionsUsed"];
  if (std::count(used.begin(), used.end(), name) == 0) used.push_back(name);
}

uint32_t SceneBuilder::AddMesh(const Geometry& geometry, const Json& material) {
  Json primitive;
  const auto add = [&]<typename T>(const char* name, const std::vector<Corners<T>>& values) {
    if (values.empty()) return;
    gltf::Accessor accessor{.type = std::is_same_v<T, Vec2> ? "VEC2" : "VEC3"};
    accessor.bytes.assign(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(values[0]));
    primitive["attributes"][name] = document_.AddAccessor(std::move(accessor));
  };
  add("POSITION", geometry.positions);
  add("NORMAL", geometry.normals);
  add("TEXCOORD_0", geometry.uvs);
  add("TEXCOORD_1", geometry.lightmap_uvs);
  add("COLOR_0", geometry.colors);
  if (!material.is_null()) {
    primitive["material"] = Append("materials", material);
    const Json extensions = material.value("extensions", Json::object());
    for (const auto& extension : extensions.items()) UseExtension(extension.key());
  }
  return Append("meshes", {{"primitives", Json::array({primitive})}});
}

uint32_t SceneBuilder::AddNode(Json node) {
  const uint32_t index = Append("nodes", std::move(node));
  document_.json["nodes"][0]["children"].push_back(index);
  return index;
}

void SceneBuilder::AddLight(Json light, Vec3 position, Vec3 direction) {
  UseExtension("KHR_lights_punctual");
  Json& lights = document_.json["extensions"]["KHR_lights_punctual"]["lights"];
  Json node = Aimed(position, direction);
  node["extensions"]["KHR_lights_punctual"]["light"] = lights.size();
  lights.push_back(std::move(light));
  AddNode(std::move(node));
}

Json SceneBuilder::AddTexture(const ByteImage& image) {
  document_.images.emplace_back(Blob(EncodePng(image)));
  return {{"index", Append("textures", {{"source", Append("images", Json::object())}})}};
}

void SceneBuilder::Save(const std::filesystem::path& file) const {
  ReplaceFile(file, gltf::EncodeGlb(document_));
}

}  // namespace bakefarm::examples
