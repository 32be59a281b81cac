#pragma once

#include <string>
#include <vector>

#include "common/atlas/finish_window.h"
#include "coordinator/gltf/imported.h"
#include "coordinator/output/manifest.h"
#include "coordinator/output/output_folder.h"
#include "coordinator/schedule/job.h"

namespace bakefarm {

// Some files of one page, on their way.
struct LayerFiles {
  std::string key;  // In the page's entry in the manifest.
  Ticket bytes;
};

// Takes the layers out of a page, and starts the tasks that make their files.
std::vector<LayerFiles> StartLayerFiles(Job& job, const LayerPlan& plan, FinishedTexels& page,
                                        float intensity);
// How many that starts.
size_t LayerTaskCount(const LayerPlan& plan);

// Awaits the files, stages them and names them in the manifest.
void StageLayerFiles(Job& job, size_t page, std::vector<LayerFiles> files, Manifest& manifest,
                     OutputFolder& output);

// Adds the keys that hold for all pages.
void DescribeLayers(const LayerPlan& plan, const ImportedScene& world, Manifest& manifest);

}  // namespace bakefarm
