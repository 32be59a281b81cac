#pragma once

#include "coordinator/check/findings.h"
#include "coordinator/gltf/element.h"

namespace bakefarm {

// For a scene that has nothing to light it.
void FindNoLight(const gltf::Element& root, Findings& findings);

// For a scene with emitters. By default, Blender's exporter turns the watts of lamps into lumens, and leaves
// emission as it is.
void FindBlenderUnits(const gltf::Element& root, Findings& findings);

}  // namespace bakefarm
