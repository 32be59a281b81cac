#include "coordinator/rebake/plan_work.h"

#include <numeric>

#include "coordinator/plan/subdivide.h"
#include "coordinator/rebake/carry_over.h"
#include "coordinator/rebake/renewals.h"
#include "coordinator/rebake/repaging.h"
#include "coordinator/rebake/staleness.h"
#include "coordinator/rebake/uncover.h"
#include "coordinator/stages/tile_stage.h"

namespace bakefarm {
namespace {

// Past this share of the texels, it is quicker to light everything.
constexpr double kMostRenewed = 0.6;

// Subdivides the meshes of some instances and chooses their density.
Density PrepareMeshes(const BakeContext& bake, std::span<const uint32_t> meshes, Density density) {
  if (!bake.settings.has_texel_size()) {
    density = ChooseDensity(bake.job, bake.world, bake.regions, bake.settings, meshes,
                            density.IsChosen() ? std::optional(density) : std::nullopt);
  }
  SplitLongEdges(bake.world, meshes, density.texel_size_m * bake.settings.page_size() * 0.75);
  bake.regions.MeshesChanged();
  return density;
}

WorkPlan PlanAfresh(const BakeContext& bake, double texel_size_m, BakeState& state) {
  std::vector<uint32_t> meshes(bake.world.meshes.size());
  std::iota(meshes.begin(), meshes.end(), 0U);
  state.density = PrepareMeshes(bake, meshes, {texel_size_m});
  state.atlas = LayOut(bake, state.density.texel_size_m, state.notes);
  state.pages.resize(state.atlas.pages.size());
  PlaceNewSheets(bake, {}, state);  // So that an unchanged rerun finds nothing to tidy.
  MarkStaleTiles(bake, {}, {}, state);
  return {AssignEverything(bake)};
}

class RebakePlanner {
 public:
  RebakePlanner(const BakeContext& bake, const Comparison& comparison, BakeState& state)
      : bake_(bake), comparison_(comparison), state_(state), wholly_(comparison.matches.size()) {}

  WorkPlan Run(BakeState earlier) && {
    const bool same_light = earlier.print.sample_settings == bake_.print.sample_settings &&
                            earlier.print.finish_settings == bake_.print.finish_settings;
    const std::vector<uint32_t> unplaced = CarryOver(bake_, std::move(earlier), comparison_, state_);
    unplaced_.insert(unplaced.begin(), unplaced.end());
    for (size_t i = 0; i < wholly_.size(); ++i) {
      wholly_[i] = !comparison_.matches[i].untouched || unplaced_.contains(i);
    }

    bake_.job.BeginStage("compare", 0.05, 0);
    const bool in_part = same_light && FollowEdits();
    if (!in_part) wholly_.assign(wholly_.size(), true);
    RenewCoarserLevels();
    GiveLayouts();
    PlaceNewSheets(bake_, std::vector(unplaced_.begin(), unplaced_.end()), state_);

    const std::vector<Renewal> renewals = FindRenewals(state_, wholly_);
    const std::set<uint32_t> tiles = MarkStaleTiles(bake_, comparison_.edits, renewals, state_);
    const double share = ShareOf(renewals, state_.atlas);
    const std::string layouts =
        fmt::format("the layout of {} of {} instances", wholly_.size() - unplaced_.size(), wholly_.size());
    if (share > kMostRenewed) {
      state_.drift.assign(wholly_.size(), {});
      state_.far_drift.clear();
      state_.intensity = 0;
      return {AssignEverything(bake_), fmt::format("Reused {}. All light was traced again.", layouts)};
    }
    ClearDrift(renewals, state_);
    return {Assign(bake_, state_.atlas, renewals, tiles),
            fmt::format("Reused {}, and the light of {:.4g}% of the texels.", layouts, 100 * (1 - share))};
  }

 private:
  // Instances with no place yet cannot be mapped, and are lit in any case.
  bool FollowEdits() {
    std::vector<InstanceLayout> layouts = state_.atlas.instances;
    for (const uint32_t instance : unplaced_) state_.atlas.instances[instance].layout = kNone;
    const bool followed = AddDrift(bake_, comparison_.edits, state_);
    state_.atlas.instances = std::move(layouts);
    return followed;
  }

  // Light is followed only among the finest levels of detail, so the others go along with theirs.
  void RenewCoarserLevels() {
    const std::vector<Instance>& instances = bake_.world.scene.instances;
    std::set<uint32_t> groups;
    for (const uint32_t instance : InstancesOf(FindRenewals(state_, wholly_))) {
      groups.insert(instances[instance].traits.lod_group);
    }
    for (size_t i = 0; i < instances.size(); ++i) {
      if (instances[i].traits.lod_level > 0 && groups.contains(instances[i].traits.lod_group)) {
        wholly_[i] = true;
      }
    }
  }

  void GiveLayouts() {
    WorldAtlas& atlas = state_.atlas;
    const bool edited = !comparison_.edits.boxes.empty() || !comparison_.edits.lamps.empty();
    for (const auto& [instance, layout] : Uncover(
             bake_, edited ? InstancesOf(FindRenewals(state_, wholly_)) : std::vector<uint32_t>(), atlas)) {
      Evict(instance);
      atlas.instances[instance].layout = layout;
    }
    if (edited && !bake_.settings.has_texel_size()) DropCoarseLayouts();
    std::vector<uint32_t> strangers;
    std::ranges::copy_if(unplaced_, std::back_inserter(strangers),
                         [&](uint32_t instance) { return atlas.instances[instance].layout == kNone; });
    if (strangers.empty()) return;
    PrepareMeshes(bake_, CopyMeshesOf(strangers), state_.density);
    AddLayouts(bake_, strangers, atlas);
  }

  // An edit may bring a shadow to where light was flat, and automatic density left too few texels for it.
  void DropCoarseLayouts() {
    ImportedScene& world = bake_.world;
    std::vector<uint32_t> graded = InstancesOf(FindRenewals(state_, wholly_));
    std::erase_if(graded, [&](uint32_t instance) {
      return state_.atlas.instances[instance].layout == kNone ||
             world.meshes[world.scene.instances[instance].mesh].mesh.Load().texel_scales.empty();
    });
    std::vector<uint32_t> originals;
    originals.reserve(graded.size());
    for (const uint32_t instance : graded) originals.push_back(world.scene.instances[instance].mesh);
    ChooseDensity(bake_.job, world, bake_.regions, bake_.settings, CopyMeshesOf(graded), state_.density);
    for (size_t i = 0; i < graded.size(); ++i) {
      uint32_t& mesh = world.scene.instances[graded[i]].mesh;
      if (world.meshes[mesh].mesh.Id() == world.meshes[originals[i]].mesh.Id()) {
        mesh = originals[i];
      } else {
        Evict(graded[i]);
        state_.atlas.instances[graded[i]].layout = kNone;
      }
    }
    bake_.regions.MeshesChanged();
  }

  void Evict(uint32_t instance) {
    if (unplaced_.insert(instance).second) {
      std::ranges::copy(SheetsOf(state_.atlas, instance), std::back_inserter(state_.holes));
    }
    wholly_[instance] = true;
    state_.drift[instance].clear();
  }

  // So that changing them leaves alone the instances that keep their layouts.
  std::vector<uint32_t> CopyMeshesOf(std::span<const uint32_t> instances) const {
    ImportedScene& world = bake_.world;
    std::map<uint32_t, uint32_t> copies;
    std::vector<uint32_t> meshes;
    for (const uint32_t instance : instances) {
      uint32_t& mesh = world.scene.instances[instance].mesh;
      if (copies.try_emplace(mesh, world.meshes.size()).second) {
        meshes.push_back(world.meshes.size());
        world.meshes.push_back(world.meshes[mesh]);
      }
      mesh = copies[mesh];
    }
    return meshes;
  }

  const BakeContext& bake_;
  const Comparison& comparison_;
  BakeState& state_;
  std::vector<bool> wholly_;  // Instances that are lit again, whatever their drift.
  std::set<uint32_t> unplaced_;
};

}  // namespace

WorkPlan PlanWork(const BakeContext& bake, double texel_size_m, std::optional<BakeState> earlier,
                  BakeState& state) {
  const std::vector<StoredMesh> imported_meshes = bake.world.meshes;
  const std::vector<Instance> imported_instances = bake.world.scene.instances;
  state.tiles = bake.world.scene.tiles;
  state.tile_outputs.resize(state.tiles.size());
  state.drift.resize(imported_instances.size());
  std::optional<WorkPlan> rebake;
  // Automatic density follows the sky and the suns.
  if (earlier && earlier->print.layout_settings == bake.print.layout_settings &&
      (bake.settings.has_texel_size() || earlier->print.sample_settings == bake.print.sample_settings)) {
    const Comparison comparison = Compare(earlier->print, bake.print);
    if (IsAnEdit(*earlier, comparison)) {
      rebake = RebakePlanner(bake, comparison, state).Run(std::move(*earlier));
    }
  }
  WorkPlan plan = rebake ? *rebake : PlanAfresh(bake, texel_size_m, state);
  if (rebake && bake.settings.has_max_texels() && state.atlas.TexelCount() > bake.settings.max_texels()) {
    bake.world.meshes = imported_meshes;
    bake.world.scene.instances = imported_instances;
    bake.regions.MeshesChanged();
    state = BakeState{.print = bake.print};
    return {PlanWork(bake, texel_size_m, std::nullopt, state).assignments,
            "The edit took the atlas past --max-texels, so everything was laid out and traced afresh."};
  }
  RecordRefinedMeshes(bake.world, imported_meshes, imported_instances, state);
  return plan;
}

}  // namespace bakefarm
