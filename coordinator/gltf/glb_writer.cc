#include "coordinator/gltf/glb_writer.h"

#include <algorithm>
#include <limits>

#include "common/blob/codec.h"
#include "common/image/image_codec.h"
#include "common/scene/material.h"
#include "common/system/files.h"

namespace bakefarm::gltf {
namespace {

constexpr uint32_t kVertexTarget = 34962;
constexpr uint32_t kIndexTarget = 34963;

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
    for (const auto& item : map.items()) visit(item.value(), RoleOfAttribute(item.key()));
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
    for (auto& index : node[instancing]) visit(index, Role::kOther);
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

uint32_t GlbSize(uint64_t bytes) {
  if (bytes > UINT32_MAX) {
    throw InputError(
        "the scene with its lightmap UVs is larger than the 4 GiB that a .glb file can hold. Export it as "
        "several files, and bake them together");
  }
  return bytes;
}

std::string Word(uint64_t number) { return EncodeBytes(GlbSize(number)); }

}  // namespace

Role RoleOfAttribute(std::string_view name) {
  return name == "POSITION" ? Role::kPosition : Role::kAttribute;
}

GlbWriter::GlbWriter(const Document& document) : document_(document) {
  for (const auto& [key, value] : document.json.items()) {
    if (key != "accessors" && key != "bufferViews" && key != "buffers") json_[key] = value;
  }
  ForEachAccessorUse(json_, [&](const Json& use, Role /*role*/) {
    if (!use.is_number() || use < 0 || use >= document.accessors.size()) {
      throw InputError("a mesh, skin or animation names accessor {}, which does not exist", use.dump());
    }
  });
  for (const auto& [index, data] : document.other_views) {
    views_.resize(index);
    views_.emplace_back(Store(data));
  }
}

GlbWriter::View GlbWriter::Store(std::string_view data) {
  const View view{binary_size_, data.size()};
  binary_size_ = GlbSize(binary_size_ + Aligned(data.size()));
  binary_tail_.append(data).append(Aligned(data.size()) - data.size(), '\0');
  if (binary_tail_.size() >= kChunkBytes) binary_.push_back(Spill(Blob(std::exchange(binary_tail_, {}))));
  return view;
}

size_t GlbWriter::AddView(const View& view) {
  while (next_view_ < views_.size() && views_[next_view_]) ++next_view_;
  if (next_view_ == views_.size()) views_.emplace_back();
  views_[next_view_] = view;
  return next_view_;
}

uint32_t GlbWriter::StoreAccessor(const Accessor& accessor, Role role, Json description) {
  description.erase("sparse");
  description.erase("byteOffset");
  description["componentType"] = accessor.component;
  description["type"] = accessor.type;
  description["count"] = accessor.Count();
  if (accessor.normalized) description["normalized"] = true;
  // Lossy compression leaves stated bounds a little off.
  const bool bounded =
      accessor.type[0] != 'M' && (description.contains("min") || description.contains("max"));
  if (role == Role::kPosition || bounded) SetBounds(accessor, description);

  View view;
  const size_t stride = Aligned(accessor.ElementSize());
  if (role == Role::kIndices || role == Role::kOther || stride == accessor.ElementSize()) {
    view = Store(accessor.bytes);
  } else {
    std::string padded;  // Vertices must start on multiples of 4.
    for (size_t i = 0; i < accessor.Count(); ++i) padded.append(accessor.BytesOf(i)).resize((i + 1) * stride);
    view = Store(padded);
    view.stride = stride;
  }
  if (role != Role::kOther) view.target = role == Role::kIndices ? kIndexTarget : kVertexTarget;
  description["bufferView"] = AddView(view);
  accessors_.append(accessors_.empty() ? "" : ",").append(description.dump());
  return accessor_count_++;
}

uint32_t GlbWriter::AddAccessor(const Accessor& accessor, Role role) {
  return document_.accessors.size() + StoreAccessor(accessor, role, Json::object());
}

void GlbWriter::StoreUsedAccessors() {
  std::vector<uint32_t> renumbered(document_.accessors.size(), kNone);
  ForEachAccessorUse(json_, [&](Json& use, Role role) {
    const auto index = use.get<size_t>();
    if (index < renumbered.size() && renumbered[index] == kNone) {
      renumbered[index] =
          StoreAccessor(document_.accessors[index].Load(), role, document_.json.at("accessors").at(index));
    }
    use = index < renumbered.size() ? renumbered[index] : index - renumbered.size();
  });
}

void GlbWriter::StoreImages() {
  for (size_t i = 0; i < document_.images.size(); ++i) {
    const Blob file = document_.images[i].Load();
    Json& image = json_["images"][i];
    image.erase("uri");
    image["bufferView"] = AddView(Store(file.Bytes()));
    if (const std::string_view format = ImageFormat(file.Bytes()); !format.empty()) {
      image["mimeType"] = fmt::format("image/{}", format);
    }
  }
}

// glTF has no empty arrays.
std::string GlbWriter::TakeText() {
  if (binary_size_ == 0) return json_.dump();
  json_["buffers"] = Json::array({{{"byteLength", binary_size_}}});
  std::string text = std::exchange(json_, {}).dump();
  text.pop_back();
  if (!accessors_.empty()) text.append(R"(,"accessors":[)").append(std::exchange(accessors_, {})).append("]");
  text += R"(,"bufferViews":[)";
  View view;
  for (const std::optional<View>& known : views_) {
    // Gaps that are left below an extension's view repeat the one before.
    view = known.value_or(view.size > 0 ? view : View{0, binary_size_});
    text += fmt::format(R"({{"buffer":0,"byteOffset":{},"byteLength":{})", view.offset, view.size);
    if (view.stride > 0) text += fmt::format(R"(,"byteStride":{})", view.stride);
    if (view.target > 0) text += fmt::format(R"(,"target":{})", view.target);
    text += "},";
  }
  text.back() = ']';
  text += '}';
  return text;
}

void GlbWriter::Write(const std::function<void(std::string_view)>& append) && {
  StoreUsedAccessors();
  StoreImages();
  std::string text = TakeText();
  text.resize(Aligned(text.size()), ' ');
  const uint64_t size =
      glb::kHeaderSize + glb::kChunkHeaderSize * (binary_size_ > 0 ? 2 : 1) + text.size() + binary_size_;
  append(fmt::format("{}{}{}{}{}", glb::kMagic, Word(glb::kVersion), Word(size), Word(text.size()),
                     glb::kJsonChunk));
  append(text);
  if (binary_size_ == 0) return;
  append(Word(binary_size_).append(glb::kBinaryChunk));
  for (StoredBlob& part : binary_) append(std::exchange(part, {}).Load().Bytes());
  append(binary_tail_);
}

std::string EncodeGlb(const Document& document) {
  std::string file;
  GlbWriter(document).Write([&](std::string_view part) { file += part; });
  return file;
}

}  // namespace bakefarm::gltf
