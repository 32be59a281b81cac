#pragma once

#include "common/settings/settings.h"
#include "coordinator/gltf/imported.h"

namespace bakefarm {

// Replaces each lightmapped instance that is larger than a tile by one for each tile that it crosses. Those
// that keep their own lightmap UVs stay whole. docs/scenes.md gives the limits, and a note tells of any that
// was reached.
void CutAtTiles(ImportedScene& imported, const Settings& settings);

}  // namespace bakefarm
