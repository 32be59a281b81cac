#pragma once

#include "coordinator/gltf/document.h"

namespace bakefarm::gltf {

// Lightmap UVs take TEXCOORD_1, so textures that used it get the same values under a new number.
void MoveMaterialsOffTexcoord1(Json& json);

}  // namespace bakefarm::gltf
