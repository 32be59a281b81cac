#include "coordinator/stages/page_files.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

#include <set>

#include "common/atlas/finish_window.h"
#include "common/texture/bc6h.h"
#include "common/texture/shared_scale.h"
#include "common/texture/small_formats.h"

namespace bakefarm {
namespace {

struct PlannedFile {
  std::string key, extension;
  pb::EncodeTask task;  // Without its page and intensity.
};

std::vector<PlannedFile> PlanPageFiles(const Settings& settings) {
  std::vector<PlannedFile> files;
  const auto add = [&](std::string key, std::string extension, pb::EncodeTask::File file) -> pb::EncodeTask& {
    files.push_back({std::move(key), std::move(extension)});
    files.back().task.set_file(file);
    return files.back().task;
  };
  add("lightmap", "exr", pb::EncodeTask::LIGHTMAP);
  add("inspection", "png", pb::EncodeTask::INSPECTION);
  for (const int format : std::set(settings.format().begin(), settings.format().end())) {
    // As the user types it, which ends in the extension.
    const std::string key = absl::AsciiStrToLower(absl::StripPrefix(v1::Format_Name(format), "FORMAT_"));
    pb::EncodeTask& task = add(key, key.substr(key.find('_') + 1), pb::EncodeTask::SMALL_LIGHTMAP);
    task.set_small_format(format);
    task.set_mips(settings.mips());
  }
  return files;
}

MipLevel TopLevelOf(const Blob& texels) {
  auto page = Decode<FinishedTexels>(texels);
  return TopLevel(std::move(page.light), page.inspection);
}

// For every file of the page, so that they agree.
Blob WithBlockGutters(const Blob& texels) {
  auto page = Decode<FinishedTexels>(texels);
  MipLevel top = TopLevel(std::move(page.light), page.inspection);
  FillBlockGutters(top);
  page.light = std::move(top.light);
  return Encode(page);
}

}  // namespace

std::vector<PageFile> StartPageFiles(Job& job, const Blob& texels, const Settings& settings,
                                     float intensity) {
  const Blob page = std::ranges::any_of(settings.format(), IsBc6h) ? WithBlockGutters(texels) : texels;
  std::vector<PageFile> files;
  for (const auto& [key, extension, planned] : PlanPageFiles(settings)) {
    TaskRequest request;
    pb::EncodeTask& task = *request.task.mutable_encode() = planned;
    task.set_page(request.Share(page));
    task.set_intensity(intensity);
    request.Expect<std::string>([](const std::string& file) { return !ImageFormat(file).empty(); });
    files.push_back({key, extension, job.Submit(std::move(request))});
    if (planned.small_format() == v1::FORMAT_RGBM_PNG) {
      files.back().range = RgbmRange(TopLevelOf(page)) / intensity;
    }
  }
  return files;
}

size_t PageFileCount(const Settings& settings) { return PlanPageFiles(settings).size(); }

void StagePageFiles(Job& job, size_t page, std::vector<PageFile> files, Manifest& manifest,
                    OutputFolder& output) {
  for (PageFile& file : files) {
    output.Stage(manifest.AddPageFile(page, file.key, file.extension), job.Await<std::string>(file.bytes));
    if (file.range) manifest.SetOfPage(page, file.key + "_range", *file.range);
  }
}

}  // namespace bakefarm
