#include "coordinator/convert/convert_motion.h"

#include <set>

#include "common/text/utf8.h"
#include "coordinator/convert/convert_mesh.h"

namespace bakefarm::convert {
namespace {

using gltf::Json;

uint32_t NodeNamed(const NodesByName& nodes, const aiString& name) {
  const auto found = nodes.find(name.C_Str());
  if (found == nodes.end()) {
    throw InputError("a bone or an animation names \"{}\", which is not a node", name.C_Str());
  }
  return found->second;
}

std::vector<float> NumbersOf(aiVector3D v) { return {v.x, v.y, v.z}; }
std::vector<float> NumbersOf(aiQuaternion q) {
  q.Normalize();
  return {q.x, q.y, q.z, q.w};
}

template <typename Key>
void AddChannel(std::span<Key> keys, double ticks_per_second, const Json& target, gltf::Document& document,
                Json& animation) {
  constexpr float kStill = 1e-4F;
  if (std::ranges::all_of(keys, [&](const Key& key) { return key.mValue.Equal(keys[0].mValue, kStill); })) {
    return;
  }
  std::vector<float> times, values;
  for (const Key& key : keys) {
    const auto time = static_cast<float>(std::max(key.mTime / ticks_per_second, 0.0));
    if (!times.empty() && !(time > times.back())) continue;  // glTF's times must rise from 0.
    times.push_back(time);
    for (const float number : NumbersOf(key.mValue)) values.push_back(number);
  }
  const uint32_t input = AddFloats(document, times, "SCALAR");
  document.json["accessors"][input].update({{"min", {times.front()}}, {"max", {times.back()}}});
  animation["channels"].push_back({{"sampler", animation["samplers"].size()}, {"target", target}});
  animation["samplers"].push_back(
      {{"input", input},
       {"output", AddFloats(document, values, fmt::format("VEC{}", values.size() / times.size()))}});
}

}  // namespace

std::vector<const aiBone*> BonesOf(std::span<const aiMesh* const> parts) {
  std::vector<const aiBone*> bones;
  std::set<std::string_view> names;
  for (const aiMesh* part : parts) {
    for (const aiBone* bone : std::span(part->mBones, part->mNumBones)) {
      if (names.insert(bone->mName.C_Str()).second) bones.push_back(bone);
    }
  }
  return bones;
}

Json ConvertSkin(std::span<const aiMesh* const> parts, const NodesByName& nodes, gltf::Document& document) {
  Json skin;
  std::vector<float> matrices;
  for (const aiBone* bone : BonesOf(parts)) {
    skin["joints"].push_back(NodeNamed(nodes, bone->mName));
    for (int column = 0; column < 4; ++column) {
      for (int row = 0; row < 3; ++row) matrices.push_back(bone->mOffsetMatrix[row][column]);
      matrices.push_back(column == 3 ? 1 : 0);
    }
  }
  skin["inverseBindMatrices"] = AddFloats(document, matrices, "MAT4");
  return skin;
}

void ConvertAnimations(const aiScene& source, const NodesByName& nodes, gltf::Document& document) {
  constexpr double kUsualTicksPerSecond = 25;
  for (const aiAnimation* take : std::span(source.mAnimations, source.mNumAnimations)) {
    Json animation = {{"name", ValidUtf8(take->mName.C_Str())}};
    const double rate = take->mTicksPerSecond > 0 ? take->mTicksPerSecond : kUsualTicksPerSecond;
    for (const aiNodeAnim* track : std::span(take->mChannels, take->mNumChannels)) {
      const auto add = [&](const char* path, auto* keys, size_t count) {
        AddChannel(std::span(keys, count), rate,
                   {{"node", NodeNamed(nodes, track->mNodeName)}, {"path", path}}, document, animation);
      };
      add("translation", track->mPositionKeys, track->mNumPositionKeys);
      add("rotation", track->mRotationKeys, track->mNumRotationKeys);
      add("scale", track->mScalingKeys, track->mNumScalingKeys);
    }
    if (animation.contains("channels")) document.json["animations"].push_back(std::move(animation));
  }
}

}  // namespace bakefarm::convert
