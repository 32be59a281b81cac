#pragma once

#include <assimp/scene.h>

#include "coordinator/gltf/document.h"

namespace bakefarm::convert {

// Adds the materials, in the same order, with their textures and images.
void ConvertMaterials(const aiScene& source, FileSource& files, const std::filesystem::path& scene,
                      gltf::Document& document);

}  // namespace bakefarm::convert
