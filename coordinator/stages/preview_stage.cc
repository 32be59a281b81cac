#include "coordinator/stages/preview_stage.h"

#include <absl/strings/str_join.h>

#include "common/image/image_codec.h"
#include "coordinator/output/tone_map.h"
#include "coordinator/regions/region_atlas.h"
#include "coordinator/stages/result_checks.h"

namespace bakefarm {
namespace {

constexpr Int2 kPictureSize{960, 540};
constexpr int kStripRows = 30;
static_assert(kPictureSize.y % kStripRows == 0);

std::span<const uint32_t> BusiestRegion(const BakeContext& bake) {
  std::vector<uint64_t> triangles(bake.regions.Count());
  for (uint32_t i = 0; i < bake.world.scene.instances.size(); ++i) {
    triangles[bake.regions.RegionOf(i)] += bake.world.meshes[bake.world.scene.instances[i].mesh].triangles;
  }
  return bake.regions.Own(std::ranges::max_element(triangles) - triangles.begin());
}

bool AnyLit(std::span<const Assignment> lit, std::span<const uint32_t> instances) {
  const std::set<uint32_t> wanted(instances.begin(), instances.end());
  return std::ranges::any_of(lit, [&](const Assignment& assignment) {
    return std::ranges::any_of(assignment.instances, [&](uint32_t i) { return wanted.contains(i); });
  });
}

}  // namespace

Previewer::Previewer(const BakeContext& bake, BakeState& state) : bake_(bake), state_(state) {
  if (bake.world.camera || !state.preview.viewpoint.empty()) return;
  TaskRequest request;
  bake.regions.Touching(BusiestRegion(bake))
      ->scene.Describe(request, *request.task.mutable_viewpoint()->mutable_scene());
  request.Expect<Camera>(
      [](const Camera& found) { return IsFinite(found.position) && IsFinite(found.forward + found.up); });
  viewpoint_ = bake.job.Submit(std::move(request));
}

const Camera& Previewer::GetCamera() {
  if (viewpoint_.valid()) state_.preview.viewpoint = {bake_.job.Await<Camera>(viewpoint_)};
  return bake_.world.camera ? *bake_.world.camera : state_.preview.viewpoint[0];
}

DBox Previewer::Subject() const {
  if (bake_.regions.IsWhole() || !bake_.world.camera) return bake_.regions.BoundsOf(BusiestRegion(bake_));
  const double half_tile = bake_.regions.GetGrid().TileSize() / 2;
  const DVec3 ahead = bake_.world.camera->position + bake_.world.camera->forward.As<double>() * half_tile;
  return DBox{ahead, ahead}.Grown(half_tile);
}

void Previewer::Start(std::span<const Assignment> lit) {
  const Blob camera = Encode(GetCamera());
  const DBox subject = Subject();
  const DBox near = subject.Grown(bake_.regions.Margin());
  const std::vector<uint32_t> shown = bake_.regions.Overlapping(near);
  std::set<Digest> contents;
  for (const uint32_t instance : shown) contents.insert(bake_.print.instances[instance].Whole());
  // They also light what has no lightmap.
  for (const LampPrint& print : bake_.print.lamps) {
    const DVec3 at = print.lamp.position;
    if (bake_.regions.IsWhole() || print.lamp.kind == LampKind::kSun || near.Overlaps({at, at})) {
      contents.insert(print.id);
    }
  }
  const Digest source = DigestOf(camera.Id() + bake_.print.sample_settings + absl::StrJoin(contents, ""));
  if (std::exchange(state_.preview.source, source) == source && !AnyLit(lit, shown)) return;

  const std::shared_ptr<const Region> region = bake_.regions.Around({&subject, 1});
  const RegionAtlas atlas(state_.atlas, *region, shown);
  const MappedScene mapped = atlas.With(*region);
  std::vector<Blob> pages;
  pages.reserve(atlas.world_pages.size());
  for (const uint32_t page : atlas.world_pages) {
    pages.push_back(Encode(state_.pages[page].texels.Load().light));
  }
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
    strips_.push_back(bake_.job.Submit(std::move(request)));
  }
}

Camera Previewer::Finish() {
  if (!strips_.empty()) {
    Image picture(kPictureSize);
    for (Ticket& strip : strips_) picture.Paste(bake_.job.Await<Image>(strip));
    state_.preview.png = StoredBlob(Blob(EncodePng(ToneMap(picture))));
  }
  return GetCamera();
}

}  // namespace bakefarm
