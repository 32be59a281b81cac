#include "coordinator/bake.h"

#include "common/errors.h"
#include "coordinator/layers/plan_layers.h"
#include "coordinator/output/export_scenes.h"
#include "coordinator/plan/density.h"
#include "coordinator/plan/estimate.h"
#include "coordinator/rebake/earlier_bake.h"
#include "coordinator/rebake/plan_work.h"
#include "coordinator/rebake/receipt.h"
#include "coordinator/stages/export_stage.h"
#include "coordinator/stages/merge_stage.h"
#include "coordinator/stages/preview_stage.h"
#include "coordinator/stages/region_runner.h"

namespace bakefarm {
namespace {

void ReportAtlas(const WorldAtlas& atlas, v1::Report& report) {
  for (const StoredLayout& layout : atlas.layouts) {
    report.set_charts(report.charts() + layout.buried.size());
    report.set_buried_charts(report.buried_charts() + std::ranges::count(layout.buried, 1));
  }
  report.set_pages(atlas.pages.size());
  report.set_texels(atlas.TexelCount());
  report.set_texel_size_m(std::stod(fmt::format("{}", atlas.texel_size_m)));
}

// Writes the scene's files too, while the workers are busy.
Manifest Light(const BakeContext& bake, LoadedScene& loaded, const WorkPlan& plan, BakeState& state,
               OutputFolder& output, Draft& draft) {
  draft.Begin(state.atlas.pages);
  for (uint32_t page = 0; page < state.pages.size(); ++page) {
    if (state.pages[page].IsLit()) draft.SetPage(page, state.pages[page].texels);
  }
  const std::shared_future<Manifest> manifest = std::async(std::launch::async, [&] {
    Manifest made(bake.world.scene, state.atlas, ExportScenes(loaded, state.atlas, output));
    loaded.files.clear();  // A large world's JSON is worth freeing.
    draft.SetScenes(made, output);
    return made;
  });
  // A scene that cannot be written must not cost a long bake.
  if (plan.assignments.size() > 1) manifest.get();
  MergeRegions(bake, plan.assignments, LightRegions(bake, state.atlas, plan.assignments, draft), state);
  return manifest.get();
}

struct Outcome {
  v1::Report report;
  std::vector<std::string> notes_of_this_run;  // They would not hold if it were run again.

  v1::Report WholeReport() && {
    for (const std::string& note : notes_of_this_run) report.add_notes(note);
    return std::move(report);
  }
};

Outcome RunBake(LoadedScene loaded, const Settings& settings, const std::filesystem::path& checkpoint_folder,
                OutputFolder& output, Scheduler& scheduler, LiveBake& live) {
  ImportedScene& world = loaded.imported;
  Progress& progress = live.controls.progress;
  v1::Report& report = loaded.report;
  const SceneMeasures measures = Measure(world);
  const double texel_size_m = ChooseTexelSize(measures, settings);
  Blaming(loaded.name, [&] {
    CheckFits(EstimateBake(world, settings, texel_size_m, measures), settings, checkpoint_folder);
  });
  progress.SetReport(report);
  progress.SetTiles(world.scene.tiles);
  if (world.scene.instances.empty()) {
    output.Commit(Manifest(world.scene, {}, ExportScenes(loaded, {}, output)).Text());
    report.add_notes("The scene has nothing static to bake.");
    return {report};
  }

  BakeState state{.print = Fingerprint::Of(world, settings)};
  if (settings.fresh()) ForgetFinishedBake(checkpoint_folder);
  const auto checkpoint = std::make_shared<Checkpoint>(checkpoint_folder, state.print.BakeId());
  Job job(scheduler, checkpoint, live.controls);
  Regions regions(job, world, settings, measures.lightmapped_m2 / Square(texel_size_m));
  const BakeContext bake{job,     world,    state.print,
                         regions, settings, PlanLayers(settings, world.scene.light_names)};

  const WorkPlan plan = PlanWork(bake, texel_size_m, LoadFinishedBake(*checkpoint), state);
  ReportAtlas(state.atlas, report);
  progress.SetReport(report);
  Previewer previewer(bake, state);
  Manifest manifest = Light(bake, loaded, plan, state, output, live.draft);

  job.BeginStage("export", 1, 2 * state.pages.size());
  previewer.Start(plan.assignments);
  ExportPages(bake, state, manifest, output);
  ExportTiles(bake, state, manifest, output);
  manifest.SetCamera(previewer.Finish());
  manifest.Set("preview", kPreviewFile);
  ExportBlob(kPreviewFile, state.preview.png, output);
  // A full disk must show before the output is called done.
  SaveFinishedBake(*checkpoint, state);
  output.Commit(manifest.Text());

  report.set_samples_per_texel(state.samples_per_texel);
  for (const std::string& note : state.notes) report.add_notes(note);
  Outcome outcome{report};
  if (!plan.reuse.empty()) outcome.notes_of_this_run.push_back(plan.reuse);
  if (checkpoint->DamagedSegments() > 0) {
    outcome.notes_of_this_run.push_back(fmt::format(
        "Damaged checkpoint files: {}. Their work was done again.", checkpoint->DamagedSegments()));
  }
  return outcome;
}

}  // namespace

v1::Report Bake(LoadedScene loaded, const Settings& settings, const std::filesystem::path& checkpoint_folder,
                OutputFolder& output, Scheduler& scheduler, LiveBake& live) {
  return RunBake(std::move(loaded), settings, checkpoint_folder, output, scheduler, live).WholeReport();
}

v1::Report BakeFile(const ScenePaths& scenes, const Settings& settings, const std::filesystem::path& folder,
                    Scheduler& scheduler, LiveBake& live) {
  DiskFiles files = FilesFor(scenes, settings);
  Receipt receipt(files, scenes, settings, folder);
  if (std::optional<v1::Report> report = settings.fresh() ? std::nullopt : receipt.ReportIfUnchanged()) {
    report->add_notes("Nothing has changed. Reused the layout, and the light of 100% of the texels.");
    return *report;
  }
  LoadedScene loaded = LoadScene(receipt, scenes, settings);
  UsersFolder claimed(folder, files.Located());
  receipt.Withdraw();
  Outcome outcome =
      RunBake(std::move(loaded), settings, folder / kCheckpointFolder, claimed.output, scheduler, live);
  receipt.Save(outcome.report);
  return std::move(outcome).WholeReport();
}

}  // namespace bakefarm
