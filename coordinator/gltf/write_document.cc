#include <algorithm>
#include <limits>

#include "common/blob/codec.h"
#include "common/image/image_codec.h"
#include "common/scene/material.h"
#include "coordinator/gltf/document.h"

namespace bakefarm::gltf {
namespace {

constexpr int kVertexTarget = 34962;
constexpr int kIndexTarget = 34963;

enum class Role : uint8_t { kPosition, kAttribute, kIndices, kOther };

size_t Aligned(size_t size) { return (size + 3) / 4 * 4; }

// Visits the items or values of a member that may be absent.
template <typename Visit>
void ForEachIn(Json& parent, const char* key, Visit visit) {
  if (!parent.contains(key)) return;
  for (Json& item : parent[key]) visit(item);
}

// Calls `visit(index, role)` for each place that names an accessor.
template <typename Visit>
void ForEachAccessorUse(Json& json, Visit visit) {
  const auto member = [&](Json& parent, const char* key, Role role) {
    if (parent.contains(key)) visit(parent[key], role);
  };
  const auto attributes = [&](Json& map) {
    for (const auto& item : map.items()) {
      visit(item.value(), item.key() == "POSITION" ? Role::kPosition : Role::kAttribute);
    }
  };
  ForEachIn(json, "meshes", [&](Json& mesh) {
    ForEachIn(mesh, "primitives", [&](Json& primitive) {
      attributes(primitive["attributes"]);
      ForEachIn(primitive, "targets", attributes);
      member(primitive, "indices", Role::kIndices);
    });
  });
  ForEachIn(json, "skins", [&](Json& skin) { member(skin, "inverseBindMatrices", Role::kOther); });
  ForEachIn(json, "animations", [&](Json& animation) {
    ForEachIn(animation, "samplers", [&](Json& sampler) {
      member(sampler, "input", Role::kOther);
      member(sampler, "output", Role::kOther);
    });
  });
  ForEachIn(json, "nodes", [&](Json& node) {
    const Json::json_pointer instancing("/extensions/EXT_mesh_gpu_instancing/attributes");
    if (!node.contains(instancing)) return;
    for (Json& index : node[instancing]) visit(index, Role::kOther);
  });
}

void SetBounds(const Accessor& accessor, Json& description) {
  std::vector<double> low(std::min<size_t>(accessor.Width(), 4), std::numeric_limits<double>::max());
  std::vector<double> high(low.size(), std::numeric_limits<double>::lowest());
  for (size_t i = 0, count = accessor.Count(); i < count; ++i) {
    const Accessor::Value value = accessor.Stored(i);
    for (size_t c = 0; c < low.size(); ++c) {
      low[c] = std::min(low[c], value[c]);
      high[c] = std::max(high[c], value[c]);
    }
  }
  description["min"] = low;
  description["max"] = high;
}

class BinaryChunk {
 public:
  explicit BinaryChunk(const std::map<uint32_t, std::string>& fixed_views) {
    for (const auto& [index, data] : fixed_views) views_[index] = Store(data);
  }

  size_t AddView(std::string_view data, const Json& more = Json::object()) {
    while (next_view_ < views_.size() && !views_[next_view_].is_null()) ++next_view_;
    (views_[next_view_] = Store(data)).update(more);
    return next_view_;
  }

  Json AddAccessor(const Accessor& accessor, Role role, Json description) {
    description.erase("sparse");
    description.erase("byteOffset");
    description.update(
        {{"componentType", accessor.component}, {"type", accessor.type}, {"count", accessor.Count()}});
    if (accessor.normalized) description["normalized"] = true;
    // Lossy compression leaves stated bounds a little off.
    const bool bounded =
        accessor.type[0] != 'M' && (description.contains("min") || description.contains("max"));
    if (role == Role::kPosition || bounded) SetBounds(accessor, description);

    Json view = Json::object();
    if (role != Role::kOther) view["target"] = role == Role::kIndices ? kIndexTarget : kVertexTarget;
    const size_t stride = Aligned(accessor.ElementSize());
    if (role == Role::kIndices || role == Role::kOther || stride == accessor.ElementSize()) {
      description["bufferView"] = AddView(accessor.bytes, view);
      return description;
    }
    std::string padded;  // Vertices must start on multiples of 4.
    for (size_t i = 0; i < accessor.Count(); ++i) padded.append(accessor.BytesOf(i)).resize((i + 1) * stride);
    view["byteStride"] = stride;
    description["bufferView"] = AddView(padded, view);
    return description;
  }

  const std::string& Bytes() const { return bytes_; }
  Json Views() const {
    Json views = views_;
    // Gaps that are left below a fixed view repeat it.
    for (Json& view : views) view = view.is_null() ? views_.back() : view;
    return views;
  }

 private:
  Json Store(std::string_view data) {
    Json view = {{"buffer", 0}, {"byteOffset", bytes_.size()}, {"byteLength", data.size()}};
    bytes_ += data;
    bytes_.resize(Aligned(bytes_.size()));
    return view;
  }

  size_t next_view_ = 0;
  std::string bytes_;
  Json views_ = Json::array();
};

std::string Word(size_t number) {
  if (number > UINT32_MAX) {
    throw InputError("the scene with its lightmap UVs is larger than the 4 GiB that a .glb file can hold");
  }
  return EncodeBytes(static_cast<uint32_t>(number));
}

}  // namespace

uint32_t Document::AddAccessor(Accessor accessor) {
  json["accessors"].push_back({{"count", accessor.Count()}});
  accessors.push_back(std::move(accessor));
  return accessors.size() - 1;
}

const std::string& Document::ImageBytes(uint32_t index) const {
  if (missing_images.contains(index)) throw InputError("{}", missing_images.at(index));
  return images[index];
}

std::string EncodeGlb(Document document) {
  Json& json = document.json;
  BinaryChunk binary(document.other_views);
  Json kept = Json::array();
  std::vector<uint32_t> renumbered(document.accessors.size(), kNone);
  ForEachAccessorUse(json, [&](Json& use, Role role) {
    if (!use.is_number() || use < 0 || use >= renumbered.size()) {
      throw InputError("a mesh, skin or animation names accessor {}, which does not exist", use.dump());
    }
    const auto index = use.get<size_t>();
    if (renumbered[index] == kNone) {
      renumbered[index] = kept.size();
      kept.push_back(binary.AddAccessor(document.accessors[index], role, json["accessors"][index]));
    }
    use = renumbered[index];
  });
  for (size_t i = 0; i < document.images.size(); ++i) {
    Json& image = json["images"][i];
    image.erase("uri");
    image["bufferView"] = binary.AddView(document.images[i]);
    if (const std::string_view format = ImageFormat(document.images[i]); !format.empty()) {
      image["mimeType"] = fmt::format("image/{}", format);
    }
  }
  json["accessors"] = std::move(kept);
  json["bufferViews"] = binary.Views();
  json["buffers"] = Json::array({{{"byteLength", binary.Bytes().size()}}});
  for (const char* array : {"accessors", "bufferViews", "buffers"}) {
    if (json[array].empty() || binary.Bytes().empty()) json.erase(array);  // glTF has no empty arrays.
  }

  std::string text = json.dump();
  text.resize(Aligned(text.size()), ' ');
  const bool has_binary = !binary.Bytes().empty();
  const size_t size =
      glb::kHeaderSize + glb::kChunkHeaderSize * (has_binary ? 2 : 1) + text.size() + binary.Bytes().size();
  std::string file;
  file.reserve(size);
  file.append(glb::kMagic).append(Word(glb::kVersion)).append(Word(size));
  file.append(Word(text.size())).append(glb::kJsonChunk).append(text);
  if (has_binary) file.append(Word(binary.Bytes().size())).append(glb::kBinaryChunk).append(binary.Bytes());
  return file;
}

}  // namespace bakefarm::gltf
