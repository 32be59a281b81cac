#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/settings/settings.h"
#include "coordinator/output/manifest.h"
#include "coordinator/output/output_folder.h"
#include "coordinator/schedule/job.h"

namespace bakefarm {

// One file of a page, on its way.
struct PageFile {
  std::string key;  // In the page's entry in the manifest.
  std::string extension;
  Ticket bytes;
  std::optional<float> range;  // The light of the largest value, if the format does not fix it.
};

// Starts a task for each file of one page. `texels` holds its FinishedTexels.
std::vector<PageFile> StartPageFiles(Job& job, const Blob& texels, const Settings& settings, float intensity);
// How many that starts.
size_t PageFileCount(const Settings& settings);

// Awaits the files, stages them and names them in the manifest.
void StagePageFiles(Job& job, size_t page, std::vector<PageFile> files, Manifest& manifest,
                    OutputFolder& output);

}  // namespace bakefarm
