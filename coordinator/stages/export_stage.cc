#include "coordinator/stages/export_stage.h"

#include "coordinator/layers/layer_export.h"
#include "coordinator/output/tone_map.h"
#include "coordinator/stages/page_files.h"
#include "coordinator/stages/result_checks.h"

namespace bakefarm {
namespace {

constexpr Int2 kPictureSize{960, 540};
constexpr int kStripRows = 30;
static_assert(kPictureSize.y % kStripRows == 0);

float Brightest(const std::vector<FinishedTexels>& pages) {
  float peak = 0;
  for (const FinishedTexels& page : pages) {
    for (const Rgb texel : page.light.cells) peak = std::max(peak, MaxComponent(texel));
  }
  return peak;
}

}  // namespace

Exporter::Exporter(Job& job, const SharedScene& scene, const std::optional<Camera>& camera)
    : job_(job), camera_(camera) {
  if (camera) return;
  TaskRequest request;
  scene.Describe(request, *request.task.mutable_viewpoint()->mutable_scene());
  request.Expect<Camera>(
      [](const Camera& found) { return IsFinite(found.position) && IsFinite(found.forward + found.up); });
  viewpoint_ = job.Submit(std::move(request));
}

std::vector<Ticket> Exporter::StartPreview(const MappedScene& mapped, const std::vector<Blob>& pages) {
  const Blob camera = Encode(camera_ ? *camera_ : camera_.emplace(job_.Await<Camera>(viewpoint_)));
  std::vector<Ticket> strips;
  for (int row = 0; row < kPictureSize.y; row += kStripRows) {
    TaskRequest request;
    pb::PreviewTask& task = mapped.Describe(request, request.task.mutable_preview());
    for (const Blob& page : pages) task.add_pages(request.Share(page));
    task.set_camera(request.Attach(camera));
    task.set_width_pixels(kPictureSize.x);
    task.set_height_pixels(kPictureSize.y);
    task.set_first_row(row);
    task.set_row_count(kStripRows);
    request.Expect<Image>([row](const Image& strip) {
      return Covers(strip, {{0, row}, {kPictureSize.x, row + kStripRows}}) && AllFinite(strip.cells);
    });
    strips.push_back(job_.Submit(std::move(request)));
  }
  return strips;
}

void Exporter::Run(const MappedScene& mapped, std::vector<FinishedTexels> pages, const Settings& settings,
                   const LayerPlan& plan, Manifest& manifest, OutputFolder& output) {
  job_.BeginStage(
      "export", 1,
      (PageFileCount(settings) + LayerTaskCount(plan)) * pages.size() + kPictureSize.y / kStripRows);
  const float intensity = IntensityFor(Brightest(pages));
  manifest.Set("intensity", intensity);
  std::vector<Blob> light;
  std::vector<std::vector<PageFile>> files;
  std::vector<std::vector<LayerFiles>> layers;
  for (FinishedTexels& page : pages) {
    layers.push_back(StartLayerFiles(job_, plan, page, intensity));
    const FinishedTexels texels = std::move(page);
    light.push_back(Encode(texels.light));
    files.push_back(StartPageFiles(job_, Encode(texels), settings, intensity));
  }
  std::vector<Ticket> strips = StartPreview(mapped, light);

  for (size_t page = 0; page < files.size(); ++page) {
    StagePageFiles(job_, page, std::move(files[page]), manifest, output);
    StageLayerFiles(job_, page, std::move(layers[page]), manifest, output);
  }
  Image picture(kPictureSize);
  for (Ticket& strip : strips) picture.Paste(job_.Await<Image>(strip));
  output.Stage(kPreviewFile, EncodePng(ToneMap(picture)));
  manifest.Set("preview", kPreviewFile);
  if (camera_) manifest.SetCamera(*camera_);
}

}  // namespace bakefarm
