#pragma once

#include "coordinator/engines/baked_output.h"
#include "coordinator/engines/engines.h"
#include "coordinator/engines/export_folder.h"

namespace bakefarm::engines {

// One export on its way.
struct Exporting {
  const BakedOutput& bake;
  const ExportOptions& options;
  ExportFolder& folder;
  std::vector<std::string> notes;

  // For engines that have no factor beside their half floats. Throws InputError if the light does not fit.
  std::string EncodeUnscaled(Image light) const;
};

void ExportUnity(Exporting& exporting);
void ExportGodot(Exporting& exporting);
void ExportBevy(Exporting& exporting);
void ExportMozGltf(Exporting& exporting);

}  // namespace bakefarm::engines
