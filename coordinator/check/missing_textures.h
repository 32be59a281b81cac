#pragma once

#include "coordinator/check/findings.h"
#include "coordinator/gltf/document.h"

namespace bakefarm {

// One finding for each missing image, under the first node that uses it.
void FindMissingTextures(const gltf::Document& document, Findings& findings);

// Takes them out of the materials, so that the output is whole. Each leaves a blank image in its place.
void DropMissingTextures(gltf::Document& document);

}  // namespace bakefarm
