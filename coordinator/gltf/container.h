#pragma once

#include <map>
#include <nlohmann/json.hpp>

#include "coordinator/gltf/byte_range.h"
#include "coordinator/gltf/element.h"

namespace bakefarm::gltf {

// A .gltf or .glb file with its JSON parsed, and all bulk data left on disk.
struct Container {
  Json json;
  ByteRange binary;
  // The data URIs of buffers and images, by the short URI that stands for each in the JSON.
  std::map<std::string, ByteRange> embedded;
};

// Refuses a file that is cut short or over a limit before it holds any of it. Throws InputError.
Container OpenContainer(const ByteRange& file);

}  // namespace bakefarm::gltf
