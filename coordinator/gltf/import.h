#pragma once

#include "common/settings/settings.h"
#include "coordinator/gltf/document.h"
#include "coordinator/gltf/imported.h"

namespace bakefarm::gltf {

// The static meshes and lights of a document's default scene, sorted into tiles. The sky is left black.
ImportedScene Import(const Document& document, const Settings& settings);

}  // namespace bakefarm::gltf
