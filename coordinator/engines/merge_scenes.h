#pragma once

#include "coordinator/gltf/document.h"

namespace bakefarm::engines {

// Adds the default scene of `other` to that of `into`. Throws InputError if it uses an extension that may
// hold indices which this does not know.
void MergeScene(gltf::Document& into, gltf::Document other);

// Lists it in extensionsUsed.
void UseExtension(gltf::Json& json, const std::string& name, const char* list = "extensionsUsed");

}  // namespace bakefarm::engines
