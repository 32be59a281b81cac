#pragma once

#include "common/settings/settings.h"
#include "coordinator/check/findings.h"
#include "coordinator/gltf/document.h"

namespace bakefarm::convert {

// Reads glTF as it is. OBJ and FBX, known by their extensions, become the glTF scene that they stand for:
// in metres, with +Y up. Throws InputError.
gltf::Document ReadAnyScene(FileSource& files, const std::filesystem::path& scene, const Settings& settings,
                            Findings& findings);

}  // namespace bakefarm::convert
