#include "coordinator/stages/region_runner.h"

#include <list>

#include "common/errors.h"
#include "common/space/region_limits.h"
#include "coordinator/checkpoint/summary_file.h"
#include "coordinator/plan/estimate.h"
#include "coordinator/rebake/renewals.h"

namespace bakefarm {
namespace {

constexpr std::string_view kRegionPrefix = "region-";
constexpr double kLightEnd = 0.95;

double TexelsOf(const WorldAtlas& atlas, const Assignment& assignment) {
  double texels = 1;
  for (const uint32_t instance : assignment.instances) texels += TexelsOfInstance(atlas, instance);
  return texels;
}

class RegionRunner {
 public:
  RegionRunner(const BakeContext& bake, const WorldAtlas& atlas, std::span<const Assignment> assignments,
               Draft& draft)
      : bake_(bake),
        atlas_(atlas),
        assignments_(assignments),
        draft_(draft),
        plan_(DigestOf(bake.print.BakeId() + bake.print.finish_settings + EncodeBytes(atlas))),
        results_(assignments.size()) {
    double largest = 0;
    for (const Assignment& assignment : assignments) {
      texels_.push_back(TexelsOf(atlas, assignment));
      largest = std::max(largest, texels_.back());
      total_texels_ += texels_.back();
    }
    that_fit_ = RegionsThatFit(largest, bake.settings);
  }
  RegionRunner(const RegionRunner&) = delete;
  RegionRunner& operator=(const RegionRunner&) = delete;
  ~RegionRunner() { abandon_.request_stop(); }

  std::vector<LitRegion> Run() {
    constexpr auto kPoll = std::chrono::milliseconds(5);
    bake_.job.BeginStage("light", kLightEnd, 0);
    for (size_t next = 0; next < assignments_.size() || !running_.empty();) {
      if (next < assignments_.size() &&
          running_.size() < std::min(that_fit_, RegionsAtOnce(bake_.job.Counts().threads))) {
        running_.push_back(std::async(std::launch::async, [this, next] { Light(next); }));
        ++next;
        continue;
      }
      running_.front().wait_for(kPoll);
      running_.remove_if([](std::future<void>& region) {
        if (region.wait_for(Duration::zero()) != std::future_status::ready) return false;
        region.get();
        return true;
      });
    }
    return std::move(results_);
  }

 private:
  void Light(size_t index) {
    const Assignment& assignment = assignments_[index];
    Checkpoint& checkpoint = bake_.job.GetCheckpoint();
    const std::string name = std::string(kRegionPrefix) + ToHex(DigestOf(plan_ + EncodeBytes(assignment)));
    const double share = texels_[index] / total_texels_;
    LitRegion& result = results_[index];
    if (std::optional<LitRegion> done = LoadSummary<LitRegion>(checkpoint, name)) {
      result = std::move(*done);
      bake_.job.GetProgress().Advance(share, true);
    } else {
      const auto samples = std::make_shared<Checkpoint>(checkpoint.Folder() / (name + ".samples"), plan_);
      const uint32_t tile = assignment.instances.empty()
                                ? assignment.tiles[0]
                                : bake_.world.scene.instances[assignment.instances[0]].tile;
      Job part(bake_.job, samples, {tile, share, abandon_.get_token()});
      result = LightRegion(bake_, part, atlas_, assignment, nullptr);
      part.BeginStage("done", 1, 0);
      SaveSummary(checkpoint, name, result);
      samples->Erase();
    }
    for (const Paste& paste : assignment.renewals.empty() ? result.pastes : std::span<const Paste>()) {
      draft_.SetPage(paste.to.page, result.pages[paste.from.page].texels);
      draft_.Open(result.pages[paste.from.page].brightest);
    }
  }

  const BakeContext& bake_;
  const WorldAtlas& atlas_;
  std::span<const Assignment> assignments_;
  Draft& draft_;
  Digest plan_;
  std::vector<double> texels_;
  double total_texels_ = 0;
  size_t that_fit_ = 1;
  std::vector<LitRegion> results_;
  std::stop_source abandon_;
  std::list<std::future<void>> running_;  // Last, as its threads use the rest.
};

}  // namespace

std::vector<LitRegion> LightRegions(const BakeContext& bake, const WorldAtlas& atlas,
                                    std::span<const Assignment> assignments, Draft& draft) {
  if (assignments.size() != 1) return RegionRunner(bake, atlas, assignments, draft).Run();
  // A lone region's samples stay in the checkpoint, where a bake at a higher quality finds them.
  const bool on_all_pages = bake.regions.IsWhole() && assignments[0].renewals.empty();
  return {LightRegion(bake, bake.job, atlas, assignments[0], on_all_pages ? &draft : nullptr)};
}

void ForgetRegions(const Checkpoint& checkpoint) {
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(checkpoint.Folder())) {
    if (path.filename().string().starts_with(kRegionPrefix)) std::filesystem::remove_all(path);
  }
}

}  // namespace bakefarm
