#include "coordinator/convert/convert_mesh.h"

#include "common/text/utf8.h"
#include "coordinator/convert/convert_motion.h"

namespace bakefarm::convert {
namespace {

using gltf::Json;

// `get(vertex)` gives an array of floats.
template <typename Get>
uint32_t AddAttribute(gltf::Document& document, const aiMesh& mesh, Get get) {
  std::vector<float> values;
  for (uint32_t vertex = 0; vertex < mesh.mNumVertices; ++vertex) {
    for (const float value : get(vertex)) values.push_back(value);
  }
  return AddFloats(document, values, fmt::format("VEC{}", std::tuple_size_v<decltype(get(0))>));
}

std::array<float, 3> Xyz(aiVector3D v) { return {v.x, v.y, v.z}; }

// Assimp has already kept the four greatest weights of each vertex.
void AddSkinning(const aiMesh& mesh, std::span<const aiBone* const> skin, gltf::Document& document,
                 Json& attributes) {
  std::vector<std::array<uint16_t, 4>> joints(mesh.mNumVertices);
  std::vector<std::array<float, 4>> weights(mesh.mNumVertices);
  for (uint32_t bone = 0; bone < mesh.mNumBones; ++bone) {
    const auto joint = std::ranges::find(skin, mesh.mBones[bone]->mName, &aiBone::mName) - skin.begin();
    for (const aiVertexWeight& use : std::span(mesh.mBones[bone]->mWeights, mesh.mBones[bone]->mNumWeights)) {
      const size_t slot = std::ranges::find(weights[use.mVertexId], 0.0F) - weights[use.mVertexId].begin();
      if (slot == 4 || !(use.mWeight > 0)) continue;
      joints[use.mVertexId][slot] = static_cast<uint16_t>(joint);
      weights[use.mVertexId][slot] = use.mWeight;
    }
  }
  attributes["JOINTS_0"] = document.AddAccessor(
      gltf::Accessor::Of<std::array<uint16_t, 4>>(joints, gltf::Component::kUint16, "VEC4"));
  attributes["WEIGHTS_0"] = AddAttribute(document, mesh, [&](uint32_t vertex) {
    const auto [a, b, c, d] = weights[vertex];
    const float sum = a + b + c + d;
    return sum > 0 ? std::array{a / sum, b / sum, c / sum, d / sum} : std::array<float, 4>{1, 0, 0, 0};
  });
}

Json ConvertAttributes(const aiMesh& mesh, gltf::Document& document) {
  const auto add = [&](auto get) { return AddAttribute(document, mesh, get); };
  Json attributes = {{"POSITION", add([&](uint32_t v) { return Xyz(mesh.mVertices[v]); })}};
  // glTF's normals must be of unit length. Without any, faces are flat.
  const auto usable = [](aiVector3D normal) { return std::isnormal(normal.Length()); };
  if (mesh.HasNormals() && std::ranges::any_of(std::span(mesh.mNormals, mesh.mNumVertices), usable)) {
    std::vector<aiVector3D> normals(mesh.mNormals, mesh.mNormals + mesh.mNumVertices);
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
      const auto at = [&](uint32_t corner) {
        return mesh.mVertices[face.mIndices[corner % face.mNumIndices]];
      };
      for (const uint32_t v : std::span(face.mIndices, face.mNumIndices)) {
        if (!usable(normals[v])) normals[v] = (at(1) - at(0)) ^ (at(2) - at(0));
      }
    }
    attributes["NORMAL"] = add(
        [&](uint32_t v) { return Xyz(usable(normals[v]) ? normals[v].Normalize() : aiVector3D(0, 1, 0)); });
  }
  for (uint32_t set = 0; mesh.HasTextureCoords(set); ++set) {
    attributes[fmt::format("TEXCOORD_{}", set)] = add([&](uint32_t v) {
      return std::array{mesh.mTextureCoords[set][v].x, 1 - mesh.mTextureCoords[set][v].y};
    });
  }
  if (mesh.HasVertexColors(0)) {
    attributes["COLOR_0"] = add([&](uint32_t v) {
      const aiColor4D color = mesh.mColors[0][v];
      return std::array{std::clamp(color.r, 0.0F, 1.0F), std::clamp(color.g, 0.0F, 1.0F),
                        std::clamp(color.b, 0.0F, 1.0F)};
    });
  }
  return attributes;
}

Json ConvertPrimitive(const aiMesh& mesh, gltf::Document& document) {
  std::vector<uint32_t> corners;
  for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
    corners.insert(corners.end(), face.mIndices, face.mIndices + face.mNumIndices);
  }
  Json primitive = {{"attributes", ConvertAttributes(mesh, document)},
                    {"indices", document.AddAccessor(gltf::Accessor::OfIndices(corners))},
                    {"material", mesh.mMaterialIndex}};
  // A part holds one kind of face. Points are mode 0 and lines mode 1.
  if (const uint32_t size = mesh.mFaces[0].mNumIndices; size < 3) primitive["mode"] = size - 1;
  for (const aiAnimMesh* shape : std::span(mesh.mAnimMeshes, mesh.mNumAnimMeshes)) {
    const bool moves = shape->HasPositions() && shape->mNumVertices == mesh.mNumVertices;
    primitive["targets"].push_back({{"POSITION", AddAttribute(document, mesh, [&](uint32_t v) {
                                       return Xyz(moves ? shape->mVertices[v] - mesh.mVertices[v]
                                                        : aiVector3D());
                                     })}});
  }
  return primitive;
}

}  // namespace

uint32_t AddFloats(gltf::Document& document, std::span<const float> values, std::string type) {
  return document.AddAccessor(gltf::Accessor::Of(values, gltf::Component::kFloat, std::move(type)));
}

Json ConvertMesh(std::span<const aiMesh* const> parts, gltf::Document& document) {
  Json mesh = {{"name", ValidUtf8(parts[0]->mName.C_Str())}};
  const std::vector<const aiBone*> skin = BonesOf(parts);
  for (const aiMesh* part : parts) {
    Json primitive = ConvertPrimitive(*part, document);
    if (!skin.empty()) AddSkinning(*part, skin, document, primitive["attributes"]);
    mesh["primitives"].push_back(std::move(primitive));
  }
  return mesh;
}

}  // namespace bakefarm::convert
