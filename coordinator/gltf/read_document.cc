#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <set>

#include "common/blob/codec.h"
#include "common/system/files.h"
#include "common/text/uri.h"
#include "coordinator/gltf/document.h"

namespace bakefarm::gltf {
namespace {

namespace fs = std::filesystem;

constexpr int kDeepestJson = 200;

// A file that requires one of these stores its geometry in a form that cannot be read here.
constexpr std::array<std::string_view, 3> kCompressions = {
    "KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"};

// Extensions that a file may require: those that are read, and those that do not move or hide surfaces.
constexpr std::array<std::string_view, 8> kHarmlessPrefixes = {
    "KHR_materials_",        "KHR_texture_",          "EXT_texture_",        "KHR_lights_punctual",
    "KHR_mesh_quantization", "KHR_animation_pointer", "KHR_node_visibility", "KHR_xmp"};

struct Chunks {
  std::string_view json, binary;
};

Chunks SplitGlb(std::string_view file) {
  if (!file.starts_with(glb::kMagic)) return {.json = file};
  const auto number_at = [&](size_t offset) { return Decode<uint32_t>(file.substr(offset, 4)); };
  if (file.size() < glb::kHeaderSize) throw InputError("the GLB header is cut short");
  if (number_at(4) != glb::kVersion) {
    throw InputError("the GLB header gives version {}, but only 2 can be read", number_at(4));
  }
  if (number_at(8) > file.size()) {
    throw InputError("the file is cut short: its GLB header gives {} bytes, but it has {}", number_at(8),
                     file.size());
  }
  Chunks chunks;
  for (size_t at = glb::kHeaderSize; at + glb::kChunkHeaderSize <= number_at(8);) {
    const std::string_view kind = file.substr(at + 4, 4);
    const std::string_view data = file.substr(at + glb::kChunkHeaderSize, number_at(at));
    if (data.size() < number_at(at)) {
      throw InputError("the GLB chunk at byte {} runs past the end of the file", at);
    }
    if (kind == glb::kJsonChunk) chunks.json = data;
    if (kind == glb::kBinaryChunk) chunks.binary = data;
    at += glb::kChunkHeaderSize + data.size();
  }
  return chunks;
}

// Copying and writing JSON recurse, so its depth has a limit.
void CheckDepth(const Json& value, int depth) {
  if (depth > kDeepestJson) throw InputError("the JSON nests more than {} levels deep", kDeepestJson);
  if (!value.is_structured()) return;
  for (const Json& child : value) CheckDepth(child, depth + 1);
}

Json ParseJson(std::string_view text) {
  if (text.empty()) throw InputError("the file is empty");
  try {
    Json json = Json::parse(text);
    CheckDepth(json, 0);
    return json;
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    throw InputError("is not a glTF file (.gltf or .glb): JSON {}",
                     absl::Utf8SafeCEscape(what.substr(what.find(' ') + 1, 200)));
  }
}

std::string ReadUri(FileSource& files, const Element& element, const fs::path& folder) {
  const std::string uri = element.Text();
  if (uri.starts_with("data:")) {
    std::string bytes;
    if (!absl::Base64Unescape(std::string_view(uri).substr(uri.find(',') + 1), &bytes)) {
      element.Fail("is not valid base64");
    }
    return bytes;
  }
  // Exporters on Windows write backslashes.
  const fs::path file = folder / absl::StrReplaceAll(Unescape(uri), {{"\\", "/"}});
  try {
    return ReadFile(files.Locate(file, FileSource::Asker::kScene));
  } catch (const InputError& error) {
    element.Fail("names {}, which {}", file.string(), error.what());
  } catch (const std::system_error& error) {
    element.Fail("names {}, which cannot be read: {}", file.string(), error.code().message());
  }
}

void CheckSupported(const Element& root) {
  const Element version = root["asset"]["version"];
  if (!version.Text().starts_with("2.")) {
    version.Fail("is \"{}\", but only glTF 2 can be read", version.Text());
  }
  for (const Element& required : root["extensionsRequired"].Items()) {
    if (std::ranges::count(kCompressions, required.Text()) > 0) {
      required.Fail("is {}, which is not supported. Export the scene without compression", required.Text());
    }
    if (std::ranges::none_of(kHarmlessPrefixes,
                             [&](std::string_view known) { return required.Text().starts_with(known); })) {
      required.Fail("is {}, which is not supported", required.Text());
    }
  }
}

// Of every mesh, as those that are not baked are still written back.
void CheckAttributes(const Element& root) {
  for (const Element& mesh : root["meshes"].Items()) {
    for (const Element& primitive : mesh["primitives"].Items()) {
      for (const std::string& name : primitive["attributes"].Keys()) {
        primitive["attributes"][name].IndexInto(root["accessors"]);
      }
    }
  }
}

// Those that no accessor or image uses.
std::set<uint32_t> ViewsOfExtensions(const Element& root) {
  std::set<uint32_t> views;
  if (root["extensionsUsed"].Count() == 0) return views;
  for (uint32_t view = 0; view < root["bufferViews"].Count(); ++view) views.insert(views.end(), view);
  for (const char* array : {"accessors", "images"}) {
    for (const Element& item : root[array].Items()) {
      for (const Element& user : {item, item["sparse"]["indices"], item["sparse"]["values"]}) {
        if (user["bufferView"]) views.erase(user["bufferView"].Whole());
      }
    }
  }
  return views;
}

// Optional compression has plain data beside it, and would point at buffer views that are gone.
void DropCompression(Json& json) {
  const auto is_compression = [](const Json& name) {
    return name.is_string() && std::ranges::count(kCompressions, name.get<std::string>()) > 0;
  };
  if (!json.contains("extensionsUsed") || Element(json)["extensionsUsed"].Count() == 0) return;
  if (std::erase_if(json["extensionsUsed"].get_ref<Json::array_t&>(), is_compression) == 0) return;
  if (json["extensionsUsed"].empty()) json.erase("extensionsUsed");
  if (!json.contains("meshes")) return;
  for (Json& mesh : json["meshes"]) {
    for (Json& primitive : mesh["primitives"]) {
      if (primitive.contains("extensions")) primitive["extensions"].erase(std::string(kCompressions[0]));
    }
  }
}

}  // namespace

Document ReadDocument(const fs::path& file) {
  DiskFiles files(file);
  return ReadDocument(files, file);
}

Document ReadDocument(FileSource& files, const fs::path& file) {
  std::string contents;
  try {
    contents = ReadFile(files.Locate(file, FileSource::Asker::kUser));
  } catch (const std::system_error& error) {
    throw InputError("cannot be read: {}", error.code().message());
  }
  const Chunks chunks = SplitGlb(contents);
  Document document{.json = ParseJson(chunks.json)};
  const Element root = document.Root();
  CheckSupported(root);
  CheckAttributes(root);

  std::vector<std::string> external(root["buffers"].Count());
  std::vector<std::string_view> buffers;
  for (const Element& buffer : root["buffers"].Items()) {
    const size_t index = buffers.size();
    if (buffer["uri"]) external[index] = ReadUri(files, buffer["uri"], file.parent_path());
    buffers.push_back(buffer["uri"] || index > 0 ? external[index] : chunks.binary);
  }
  std::vector<std::string_view> views;
  for (const Element& view : root["bufferViews"].Items()) {
    const uint32_t buffer = view["buffer"].IndexInto(root["buffers"]);
    const uint64_t offset = view["byteOffset"].Whole(0);
    const uint64_t end = offset + view["byteLength"].Whole();
    if (end > buffers[buffer].size()) {
      view.Fail("ends at byte {}, but buffers[{}] has {}", end, buffer, buffers[buffer].size());
    }
    views.push_back(buffers[buffer].substr(offset, end - offset));
  }
  for (const Element& accessor : root["accessors"].Items()) {
    document.accessors.push_back(ReadAccessor(root, accessor, views));
  }
  for (const Element& image : root["images"].Items()) {
    document.images.push_back(image["uri"]
                                  ? ReadUri(files, image["uri"], file.parent_path())
                                  : std::string(views[image["bufferView"].IndexInto(root["bufferViews"])]));
  }
  for (const uint32_t view : ViewsOfExtensions(root)) document.other_views[view] = views[view];
  DropCompression(document.json);
  return document;
}

}  // namespace bakefarm::gltf
