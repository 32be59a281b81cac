#pragma once

#include "coordinator/output/manifest.h"
#include "coordinator/output/output_folder.h"
#include "coordinator/stages/bake_context.h"
#include "coordinator/stages/bake_state.h"

namespace bakefarm {

// These stage files, and name them in the manifest. A page that is as it was keeps the files that it has.
void ExportPages(const BakeContext& bake, BakeState& state, Manifest& manifest, OutputFolder& output);
void ExportTiles(const BakeContext& bake, const BakeState& state, Manifest& manifest, OutputFolder& output);
void ExportBlob(const std::string& name, const StoredBlob& bytes, OutputFolder& output);

}  // namespace bakefarm
