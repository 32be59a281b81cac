#pragma once

#include "common/settings/settings.h"
#include "coordinator/check/findings.h"
#include "coordinator/gltf/imported.h"

namespace bakefarm {

// Looks for inside-out meshes, coplanar twins, unusable lightmap UVs and a scale that suggests centimetres.
// It runs before every bake, so it takes only a few passes over each mesh.
void CheckGeometry(const ImportedScene& imported, const Settings& settings, Findings& findings);

}  // namespace bakefarm
