#include "coordinator/bake.h"

#include "common/version.h"
#include "coordinator/layers/layer_export.h"
#include "coordinator/layers/plan_layers.h"
#include "coordinator/output/export_scenes.h"
#include "coordinator/output/manifest.h"
#include "coordinator/plan/density.h"
#include "coordinator/plan/subdivide.h"
#include "coordinator/stages/export_stage.h"
#include "coordinator/stages/finishing_stage.h"
#include "coordinator/stages/layout_stage.h"

namespace bakefarm {
namespace {

// Equal for bakes that can share their samples.
Digest BakeId(const Blob& scene, const Settings& settings) {
  return DigestOf(
      fmt::format("{} {} {}", kTaskRevision, scene.Id(), SampleSettings(settings).SerializeAsString()));
}

}  // namespace

v1::Report Bake(LoadedScene loaded, const Settings& settings, const std::filesystem::path& checkpoint_folder,
                OutputFolder& output, Scheduler& scheduler, LiveBake& live) {
  ImportedScene& imported = loaded.imported;
  Progress& progress = live.controls.progress;
  v1::Report& report = loaded.report;

  const SceneMeasures measures = Measure(imported);
  const double texel_size_m = ChooseTexelSize(measures, settings);
  Blaming(loaded.name, [&] { CheckFits(measures, texel_size_m, settings); });
  SplitLongEdges(imported, texel_size_m * settings.page_size() * 0.75);
  const Scene scene = WholeScene(imported);
  progress.SetReport(report);
  progress.SetTiles(scene.tiles);

  const auto stage_scene = [&](const Atlas& atlas) {
    WorldAtlas world{atlas.texel_size_m, {}, atlas.instances, atlas.placements, atlas.pages};
    for (const MeshLayout& layout : atlas.layouts) {
      world.layouts.push_back({Stored<MeshLayout>(layout), layout.sheet_sizes});
    }
    return Manifest(scene, world, ExportScenes(loaded, world, output));
  };
  if (scene.instances.empty()) {
    output.Commit(stage_scene({}).Text());
    report.add_notes("The scene has nothing static to bake.");
    return report;
  }

  Blob encoded = Encode(scene);
  Checkpoint checkpoint(checkpoint_folder, BakeId(encoded, settings));
  Job job(scheduler, checkpoint, live.controls);
  const SharedScene shared(job, scene, std::move(encoded), settings.rays());
  Exporter exporter(job, shared, imported.camera);
  const Atlas atlas = LayOut(job, imported, shared, settings, texel_size_m, report);
  const MappedScene mapped{shared, atlas, Encode(atlas)};
  progress.SetReport(report);

  const LayerPlan layers = PlanLayers(settings, scene.light_names);
  Lighting lighting(job, mapped, settings, layers, live.draft);
  Manifest manifest = stage_scene(atlas);  // While the workers survey.
  live.draft.Begin(manifest, output, atlas.pages);
  LitAtlas lit = lighting.Run(report);
  exporter.Run(mapped, FinishPages(job, mapped, std::move(lit)), settings, layers, manifest, output);
  DescribeLayers(layers, scene, manifest);
  // A full disk must show before the output is called done.
  checkpoint.Finish();
  output.Commit(manifest.Text());

  if (checkpoint.DamagedSegments() > 0) {
    report.add_notes(fmt::format("Damaged checkpoint files: {}. Their work was done again.",
                                 checkpoint.DamagedSegments()));
  }
  return report;
}

v1::Report BakeFile(const ScenePaths& scenes, const Settings& settings, const std::filesystem::path& folder,
                    Scheduler& scheduler, LiveBake& live) {
  DiskFiles files = FilesFor(scenes, settings);
  LoadedScene loaded = LoadScene(files, scenes, settings);
  UsersFolder claimed(folder, files.Located());
  return Bake(std::move(loaded), settings, folder / kCheckpointFolder, claimed.output, scheduler, live);
}

}  // namespace bakefarm
