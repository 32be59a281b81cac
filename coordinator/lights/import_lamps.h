#pragma once

#include <string>

#include "coordinator/gltf/element.h"
#include "coordinator/gltf/imported.h"
#include "coordinator/objects/object_settings.h"

namespace bakefarm {

// The KHR_lights_punctual light of a node. Absent if it has none.
gltf::Element PunctualLightOf(const gltf::Element& root, const gltf::Element& node);
// By either extension. Its settings may give one to any other node.
bool HasLight(const gltf::Element& node);

// Adds a node's light as its settings change it, and lists the files that it needs.
void AddNodeLamp(const gltf::Element& root, const gltf::Element& node, const Transform& to_world,
                 const std::string& id, const NodeSettings& settings, ImportedScene& into);

// Adds the [[light]] tables.
void AddSettingsLamps(const Settings& settings, ImportedScene& into);

// For a node whose light is not baked, as it moves or is hidden.
void AddMovingLamp(const gltf::Element& root, const gltf::Element& node, const Transform& to_world,
                   ImportedScene& into);

}  // namespace bakefarm
