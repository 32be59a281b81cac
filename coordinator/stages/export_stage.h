#pragma once

#include <optional>
#include <vector>

#include "coordinator/output/manifest.h"
#include "coordinator/output/output_folder.h"
#include "coordinator/stages/finishing_stage.h"

namespace bakefarm {

// Has the workers encode the pages and render the preview, and stages the files.
class Exporter {
 public:
  // Starts to look for a viewpoint, unless the scene has a camera.
  Exporter(Job& job, const SharedScene& scene, const std::optional<Camera>& camera);

  void Run(const MappedScene& mapped, std::vector<FinishedTexels> pages, const Settings& settings,
           const LayerPlan& plan, Manifest& manifest, OutputFolder& output);

 private:
  std::vector<Ticket> StartPreview(const MappedScene& mapped, const std::vector<Blob>& pages);

  Job& job_;
  std::optional<Camera> camera_;
  Ticket viewpoint_;
};

}  // namespace bakefarm
