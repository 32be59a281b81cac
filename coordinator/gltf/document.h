#pragma once

#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "common/blob/stored_blob.h"
#include "coordinator/gltf/lazy_accessor.h"
#include "coordinator/import/file_source.h"

namespace bakefarm::gltf {

// A glTF file and all the data that it names. The JSON's own buffers and buffer views are not used
// after reading: accessors and images are here, in the order of the JSON's arrays, and on disk if they are
// large.
struct Document {
  Json json;
  std::vector<LazyAccessor> accessors;
  std::vector<StoredBlob> images;
  std::map<uint32_t, std::string> other_views;  // Extensions name these by index, so they keep it.
  // Images whose file is not there, each with the complaint. Their bytes are empty.
  std::map<uint32_t, std::string> missing_images;

  Element Root() const { return Element(json); }
  uint32_t AddAccessor(Accessor accessor);
  // Throws InputError, with the cause, if the image is missing.
  const StoredBlob& StoredImage(uint32_t index) const;
};

// Reads a .gltf or .glb file, undoing compression and turning strips and fans into lists. Every index
// of a primitive is then in range, every position finite, and the nodes are trees.
// Throws InputError, naming the element and the cause.
Document ReadDocument(FileSource& files, const std::filesystem::path& file);
// From this machine's files.
Document ReadDocument(const std::filesystem::path& file);

// What a GlbWriter makes of it, in memory.
std::string EncodeGlb(const Document& document);

// Returns `work()`, and puts the scene's name before any complaint about it.
template <typename Work>
decltype(auto) BlamingScene(std::string_view name, Work work) {
  try {
    return Blaming(name, work);
  } catch (const Json::exception& error) {
    throw InputError("{}: is not valid glTF: {}", name, error.what());
  }
}

namespace glb {
inline constexpr std::string_view kMagic = "glTF";
inline constexpr std::string_view kJsonChunk = "JSON";
inline constexpr std::string_view kBinaryChunk{"BIN\0", 4};
inline constexpr uint32_t kVersion = 2;
inline constexpr size_t kHeaderSize = 12;
inline constexpr size_t kChunkHeaderSize = 8;
}  // namespace glb

}  // namespace bakefarm::gltf
