#pragma once

#include "common/settings/settings.h"
#include "coordinator/gltf/document.h"
#include "coordinator/gltf/imported.h"

namespace bakefarm::gltf {

// The static meshes and lights of one of a document's scenes, sorted into tiles. The sky is left black, and
// the lamps' files unread. GPU instances must have been expanded.
ImportedScene Import(const Document& document, const Settings& settings);

}  // namespace bakefarm::gltf
