#pragma once

#include <assimp/scene.h>

#include <map>
#include <span>

#include "coordinator/gltf/document.h"

namespace bakefarm::convert {

using NodesByName = std::map<std::string, uint32_t>;

// The bones of all the parts, each once, in the order that they first appear.
std::vector<const aiBone*> BonesOf(std::span<const aiMesh* const> parts);
gltf::Json ConvertSkin(std::span<const aiMesh* const> parts, const NodesByName& nodes,
                       gltf::Document& document);

// Leaves out channels that never change, which exporters write for things that stand still.
void ConvertAnimations(const aiScene& source, const NodesByName& nodes, gltf::Document& document);

}  // namespace bakefarm::convert
