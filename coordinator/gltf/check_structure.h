#pragma once

#include "coordinator/gltf/element.h"

namespace bakefarm::gltf {

// What the JSON alone can show: the version, required extensions, that the nodes are trees, and the limits
// on nesting and triangles. Throws InputError.
void CheckStructure(const Element& root);

}  // namespace bakefarm::gltf
