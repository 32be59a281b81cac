#pragma once

#include "coordinator/import/load_scene.h"
#include "coordinator/output/draft.h"
#include "coordinator/output/output_folder.h"
#include "coordinator/schedule/job.h"

namespace bakefarm {

// A bake, as other threads see it.
struct LiveBake {
  LiveBake() { controls.progress.BeginStage("import", 0.01, 1); }

  JobControls controls;
  Draft draft;
};

// Bakes a scene on a scheduler's workers, or resumes it from its checkpoint. Throws InputError if the scene
// or the settings are at fault, and Cancelled if it is stopped.
v1::Report Bake(LoadedScene loaded, const Settings& settings, const std::filesystem::path& checkpoint_folder,
                OutputFolder& output, Scheduler& scheduler, LiveBake& live);

// The same for files of this machine, with the checkpoint in the output folder.
v1::Report BakeFile(const ScenePaths& scenes, const Settings& settings, const std::filesystem::path& folder,
                    Scheduler& scheduler, LiveBake& live);
inline v1::Report BakeFile(const std::filesystem::path& scene, const Settings& settings,
                           const std::filesystem::path& folder, Scheduler& scheduler, LiveBake& live) {
  return BakeFile(ScenePaths{scene}, settings, folder, scheduler, live);
}

}  // namespace bakefarm
