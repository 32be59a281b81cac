#include "coordinator/stages/preview_stage.h"

namespace bakefarm {
namespace {

constexpr Int2 kPictureSize{960, 540};
constexpr int kStripRows = 30;
static_assert(kPictureSize.y % kStripRows == 0);

}  // namespace

Preview::Preview(Job& job, const SharedScene& scene, const std::optional<Camera>& camera)
    : job_(job), camera_(camera) {
  if (camera) return;
  TaskRequest request;
  scene.Describe(request, *request.task.mutable_viewpoint()->mutable_scene());
  viewpoint_ = job.Submit(std::move(request));
}

void Preview::Start(const MappedScene& mapped, const std::vector<Image>& pages) {
  job_.BeginStage("export", 1, kPictureSize.y / kStripRows);
  const Blob camera = camera_ ? Encode(*camera_) : job_.Await(viewpoint_);
  const Blob encoded_pages = Encode(pages);
  for (int row = 0; row < kPictureSize.y; row += kStripRows) {
    TaskRequest request;
    pb::PreviewTask& task = mapped.Describe(request, request.task.mutable_preview());
    task.set_pages(request.Share(encoded_pages));
    task.set_camera(request.Attach(camera));
    task.set_width_pixels(kPictureSize.x);
    task.set_height_pixels(kPictureSize.y);
    task.set_first_row(row);
    task.set_row_count(kStripRows);
    strips_.push_back(job_.Submit(std::move(request)));
  }
}

Image Preview::Await() {
  Image picture(kPictureSize);
  for (Ticket& strip : strips_) picture.Paste(job_.Await<Image>(strip));
  return picture;
}

}  // namespace bakefarm
