#pragma once

#include <assimp/mesh.h>

#include <span>

#include "coordinator/gltf/document.h"

namespace bakefarm::convert {

// One glTF mesh with a primitive for each part. Its joints are numbered as by BonesOf(), and its
// accessors are added to the document.
gltf::Json ConvertMesh(std::span<const aiMesh* const> parts, gltf::Document& document);

// `type` is a glTF accessor type, of which `values` holds a whole number.
uint32_t AddFloats(gltf::Document& document, std::span<const float> values, std::string type);

}  // namespace bakefarm::convert
