#include "coordinator/convert/convert_scene.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>

#include <assimp/Importer.hpp>

#include "common/text/utf8.h"
#include "coordinator/convert/convert_materials.h"
#include "coordinator/convert/convert_mesh.h"
#include "coordinator/convert/convert_motion.h"
#include "coordinator/convert/side_files.h"
#include "coordinator/gltf/check_structure.h"
#include "coordinator/gltf/primitives.h"

namespace bakefarm::convert {
namespace {

using gltf::Json;

bool HasExtension(const std::filesystem::path& file, std::string_view extension) {
  return absl::EqualsIgnoreCase(file.extension().string(), extension);
}

// From the file's units and axes to glTF's. An FBX file states them; OBJ is taken as metres with +Y up.
aiMatrix4x4 ToGltfFrame(const aiScene& source, const Settings& settings) {
  const auto stated = [&](const std::string& key, auto fallback) {
    if (source.mMetaData != nullptr) source.mMetaData->Get(key, fallback);
    return fallback;
  };
  const auto axis = [&](const std::string& key, int32_t usual) {
    const int32_t index = stated(key, usual);
    if (index < 0 || index > 2) throw InputError("its {} is {}, which is not an axis", key, index);
    aiVector3D unit;
    unit[index] = stated(key + "Sign", int32_t{1}) < 0 ? -1 : 1;
    return unit;
  };
  aiVector3D right = axis("CoordAxis", 0), up = axis("UpAxis", 1), front = axis("FrontAxis", 2);
  if (settings.has_up_axis()) {
    right = {1, 0, 0};
    up = settings.up_axis() == v1::UP_Z ? aiVector3D(0, 0, 1) : aiVector3D(0, 1, 0);
    front = right ^ up;
  }
  const float unit_m =
      settings.has_unit() ? static_cast<float>(settings.unit()) : stated("UnitScaleFactor", 100.0F) / 100;
  if (!(unit_m > 0) || (right ^ up) * front == 0) {
    throw InputError("its units or axes make no sense. Give --unit and --up-axis");
  }
  return aiMatrix4x4(aiMatrix3x3(right.x, right.y, right.z, up.x, up.y, up.z, front.x, front.y, front.z)) *
         aiMatrix4x4(aiVector3D(unit_m), aiQuaternion(), aiVector3D());
}

// Animated nodes may not have a matrix. One with shear needs it.
void SetTransform(const aiMatrix4x4& matrix, Json& node) {
  if (matrix == aiMatrix4x4()) return;
  aiVector3D scale, position;
  aiQuaternion rotation;
  matrix.Decompose(scale, rotation, position);
  rotation.Normalize();
  // Assimp's constructor from all three would scale last.
  const aiMatrix4x4 rebuilt =
      aiMatrix4x4(aiVector3D(1), rotation, position) * aiMatrix4x4(scale, aiQuaternion(), aiVector3D());
  if (rebuilt.Equal(matrix, 1e-4F * scale.Length())) {
    node.update({{"translation", {position.x, position.y, position.z}},
                 {"rotation", {rotation.x, rotation.y, rotation.z, rotation.w}},
                 {"scale", {scale.x, scale.y, scale.z}}});
    return;
  }
  for (int i = 0; i < 16; ++i) node["matrix"].push_back(matrix[i % 4][i / 4]);
}

// FBX's custom properties, but not the many that every node has.
void SetExtras(const aiMetadata& properties, Json& node) {
  for (uint32_t i = 0; i < properties.mNumProperties; ++i) {
    const std::string key = ValidUtf8(properties.mKeys[i].C_Str());
    if (key.empty() || absl::ascii_isupper(key[0])) continue;
    const auto take = [&](auto value) {
      if (properties.Get(i, value)) node["extras"][key] = value;
    };
    take(false);
    take(int32_t{});
    take(float{});
    take(double{});
    if (aiString text; properties.Get(i, text)) node["extras"][key] = ValidUtf8(text.C_Str());
  }
}

void ConvertNodes(const aiScene& source, const aiMatrix4x4& frame, gltf::Document& document) {
  Json& json = document.json;
  std::vector<const aiNode*> order = {source.mRootNode};
  NodesByName by_name;
  for (uint32_t i = 0; i < order.size(); ++i) {
    const aiNode& from = *order[i];
    by_name.try_emplace(from.mName.C_Str(), i);
    // OBJ's root is named after the file, and ids should outlast a renaming.
    Json node = {{"name", i == 0 ? "Root" : ValidUtf8(from.mName.C_Str())}};
    SetTransform(i == 0 ? frame : from.mTransformation, node);
    if (from.mMetaData != nullptr) SetExtras(*from.mMetaData, node);
    for (const aiNode* child : std::span(from.mChildren, from.mNumChildren)) {
      node["children"].push_back(order.size());
      order.push_back(child);
    }
    json["nodes"].push_back(std::move(node));
  }

  std::map<std::vector<const aiMesh*>, Json> known;
  for (uint32_t i = 0; i < order.size(); ++i) {
    std::vector<const aiMesh*> parts;
    for (const uint32_t part : std::span(order[i]->mMeshes, order[i]->mNumMeshes)) {
      parts.push_back(source.mMeshes[part]);
    }
    if (parts.empty()) continue;
    Json& references = known[parts];
    if (references.is_null()) {
      references["mesh"] = json["meshes"].size();
      json["meshes"].push_back(ConvertMesh(parts, document));
      if (!BonesOf(parts).empty()) {
        references["skin"] = json["skins"].size();
        json["skins"].push_back(ConvertSkin(parts, by_name, document));
      }
    }
    json["nodes"][i].update(references);
  }
  ConvertAnimations(source, by_name, document);
}

gltf::Document ConvertScene(FileSource& files, const std::filesystem::path& scene, const Settings& settings,
                            Findings& findings) {
  Assimp::Importer importer;
  auto* visible = new AssimpFiles(files, scene);
  importer.SetIOHandler(visible);  // Which then owns it.
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, false);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_IGNORE_UP_DIRECTION, true);
  const aiScene* source = importer.ReadFile(visible->SceneName(), aiProcess_ValidateDataStructure);
  if (visible->refused) throw InputError("names the material library {}", *visible->refused);
  // The later steps compare positions, which NaN would lead astray.
  for (uint32_t i = 0; source != nullptr && i < source->mNumMeshes; ++i) {
    const aiMesh& mesh = *source->mMeshes[i];
    if (!std::ranges::all_of(std::span(mesh.mVertices, mesh.mNumVertices),
                             [](aiVector3D p) { return IsFinite(Vec3{p.x, p.y, p.z}); })) {
      throw InputError("mesh \"{}\" has a position that is not a finite number", mesh.mName.C_Str());
    }
  }
  if (source != nullptr) {
    source = importer.ApplyPostProcessing(aiProcess_Triangulate | aiProcess_SortByPType |
                                          aiProcess_JoinIdenticalVertices | aiProcess_LimitBoneWeights);
  }
  if (source == nullptr) throw InputError("cannot be read: {}", importer.GetErrorString());
  if (HasExtension(scene, ".obj") && source->mNumMeshes == 0) {
    throw InputError("has no faces, so it is not an OBJ scene");
  }
  if (visible->missing) {
    findings.Add(
        "missing_materials", "",
        fmt::format("the scene names the material library {}. Its surfaces are grey.", *visible->missing));
  }
  if (source->mNumLights > 0) {
    findings.Add("lights_left_out", source->mLights[0]->mName.C_Str(),
                 fmt::format("is left out with all {} of the file's lights, as FBX gives them no units. "
                             "Export glTF to bake them.",
                             source->mNumLights));
  }

  gltf::Document document{
      .json = Json::parse(
          R"({"asset": {"version": "2.0", "generator": "bakefarm"}, "scene": 0, "scenes": [{"nodes": [0]}]})")};
  ConvertMaterials(*source, files, scene, document);
  ConvertNodes(*source, ToGltfFrame(*source, settings), document);
  gltf::CheckStructure(document.Root());
  gltf::CheckPrimitives(document, gltf::PrimitivesOf(document.Root()));
  return document;
}

}  // namespace

gltf::Document ReadAnyScene(FileSource& files, const std::filesystem::path& scene, const Settings& settings,
                            Findings& findings) {
  if (HasExtension(scene, ".obj") || HasExtension(scene, ".fbx")) {
    return ConvertScene(files, scene, settings, findings);
  }
  if (settings.has_unit() || settings.has_up_axis()) {
    throw InputError("--unit and --up-axis are for OBJ and FBX. glTF is always in metres, with +Y up");
  }
  return gltf::ReadDocument(files, scene);
}

}  // namespace bakefarm::convert
