#include "coordinator/bake.h"

#include "common/version.h"
#include "coordinator/layers/layer_export.h"
#include "coordinator/layers/plan_layers.h"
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
  const Scene& scene = imported.scene;
  Progress& progress = live.controls.progress;
  v1::Report& report = loaded.report;

  // Measuring visits every triangle of every instance, which a scene that cannot fit must not wait for.
  Blaming(loaded.name, [&] { CheckFits({.triangles = report.triangles()}, 1, settings); });
  const SceneMeasures measures = Measure(scene);
  const double texel_size_m = ChooseTexelSize(measures, settings);
  Blaming(loaded.name, [&] { CheckFits(measures, texel_size_m, settings); });
  SplitLongEdges(imported, texel_size_m * settings.page_size() * 0.75);
  progress.SetReport(report);
  progress.SetTiles(scene.tiles);

  const auto stage_scene = [&](const Atlas& atlas) {
    const gltf::ExportedScene exported = gltf::BlamingScene(
        loaded.name, [&] { return gltf::Export(std::move(loaded.document), imported, atlas); });
    output.Stage(kSceneFile, exported.glb);
    return Manifest(scene, atlas, exported.nodes);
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
  live.draft.Begin(manifest, output.StagedPath(kSceneFile), atlas.pages);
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

v1::Report BakeFile(const std::filesystem::path& scene, const Settings& settings,
                    const std::filesystem::path& folder, Scheduler& scheduler, LiveBake& live) {
  DiskFiles files = FilesFor(scene, settings);
  LoadedScene loaded = LoadScene(files, scene, settings);
  UsersFolder claimed(folder, files.Located());
  return Bake(std::move(loaded), settings, folder / kCheckpointFolder, claimed.output, scheduler, live);
}

}  // namespace bakefarm
