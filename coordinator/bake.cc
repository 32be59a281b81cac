#include "coordinator/bake.h"

#include <algorithm>

#include "common/system/process.h"
#include "coordinator/gltf/import.h"
#include "coordinator/output/output_folder.h"
#include "coordinator/plan/density.h"
#include "coordinator/plan/subdivide.h"
#include "coordinator/stages/finishing_stage.h"
#include "coordinator/stages/layout_stage.h"
#include "coordinator/stages/preview_stage.h"

namespace bakefarm {
namespace {

// Returns `read()`, and puts the file's name before any complaint about it.
template <typename Read>
auto Blaming(const std::filesystem::path& file, Read read) {
  try {
    return read();
  } catch (const InputError& error) {
    throw InputError("{}: {}", file.string(), error.what());
  } catch (const gltf::Json::exception& error) {
    throw InputError("{}: is not valid glTF: {}", file.string(), error.what());
  }
}

Image ReadSky(const SkySetting& setting) {
  if (const Rgb* radiance = std::get_if<Rgb>(&setting)) return Image(Int2{1, 1}, *radiance);
  const auto& file = std::get<std::filesystem::path>(setting);
  return Blaming(file, [&] {
    Image sky = ReadLinearImage(file);
    sky.rect.ForEach([&](Int2 p) {
      if (!IsFinite(sky[p])) throw InputError("pixel ({}, {}) of the sky is not a finite number", p.x, p.y);
      sky[p] = Max(sky[p], {});  // Resampling leaves small negative values.
    });
    return sky;
  });
}

void SetSky(const Settings& settings, ImportedScene& imported, BakeReport& report) {
  Scene& scene = imported.scene;
  if (settings.sky) {
    scene.sky = ReadSky(*settings.sky);
  } else if (scene.lamps.empty() && imported.moving_lamps == 0 &&
             std::ranges::none_of(scene.materials, &Material::Emits)) {
    scene.sky = ReadSky(Rgb{1, 1, 1});
    report.notes.emplace_back(
        "The scene has no light, so a white sky lights it. Use --sky to choose another.");
  }
}

// Equal for bakes that can share their samples.
Digest BakeId(const Blob& scene, double texel_size_m, const Settings& s) {
  return DigestOf(std::format("{} {} {} {} {} {} {} {}", ToHex(scene.Id()), texel_size_m,
                              static_cast<int>(s.rays), static_cast<int>(s.lightmap_uvs), s.page_size,
                              s.padding, s.bounce_cache, s.seed));
}

// Weighted, as the merges weigh them.
double MeanSamples(const std::vector<LitBlock>& blocks) {
  double samples = 0;
  double texels = 0;
  for (const LitBlock& block : blocks) {
    for (const TexelSums& sums : block.sums.cells) {
      samples += sums.count;
      texels += sums.count > 0 ? 1 : 0;
    }
  }
  return samples / std::max(texels, 1.0);
}

}  // namespace

BakeReport Bake(const BakeRequest& request, Scheduler& scheduler, Progress& progress,
                const std::stop_token& stop) {
  const Settings& settings = request.settings;
  BakeReport report;

  progress.BeginStage("import", 0.01, 1);
  gltf::Document document = Blaming(request.scene, [&] { return gltf::ReadDocument(request.scene); });
  ImportedScene imported = Blaming(request.scene, [&] { return gltf::Import(document, settings); });
  const Scene& scene = imported.scene;
  SetSky(settings, imported, report);
  const SceneMeasures measures = Measure(scene);
  const double texel_size_m = ChooseTexelSize(measures, settings);
  Blaming(request.scene, [&] {
    CheckFits(measures, texel_size_m, settings, settings.memory_limit_bytes.value_or(MachineMemoryBytes()));
  });
  SplitLongEdges(imported, texel_size_m * settings.page_size * 0.75);
  report.instances = scene.instances.size();
  report.triangles = measures.triangles;
  if (imported.moving_meshes + imported.moving_lamps > 0) {
    report.notes.push_back(
        std::format("Kept but not baked, as they move or are hidden: {} of the meshes and {} of the lights.",
                    imported.moving_meshes, imported.moving_lamps));
  }

  OutputFolder output(request.output, request.scene);
  const auto stage_scene = [&](const Atlas& atlas) {
    output.StageScene(
        Blaming(request.scene, [&] { return gltf::Export(std::move(document), imported, atlas); }));
  };
  if (scene.instances.empty()) {
    stage_scene({});
    output.Commit(scene, {});
    report.notes.emplace_back("The scene has nothing static to bake.");
    return report;
  }

  Blob encoded = Encode(scene);
  Checkpoint checkpoint(output.CheckpointFolder(), BakeId(encoded, texel_size_m, settings));
  Job job(scheduler, checkpoint, progress, stop);
  const SharedScene shared(job, scene, std::move(encoded), settings.rays);
  Preview preview(job, shared, imported.camera);
  const LayoutResult layout = LayOut(job, imported, shared, settings, texel_size_m);
  const MappedScene mapped{shared, layout.atlas, Encode(layout.atlas)};

  Lighting lighting(job, mapped, settings);
  stage_scene(layout.atlas);  // While the workers survey.
  std::vector<LitBlock> blocks = lighting.Run();
  if (lighting.HasEndlessPaths()) {
    report.notes.emplace_back(
        "A closed room reflects all of its light, which makes it slow to bake and far too bright. "
        "Give it a base colour below 1; glTF's default material is pure white.");
  }
  report.samples_per_texel = MeanSamples(blocks);
  std::vector<Image> pages = FinishPages(job, mapped, scene.tiles.size(), std::move(blocks), settings);

  preview.Start(mapped, pages);
  output.StagePages(std::move(pages));
  output.StagePreview(preview.Await());
  output.Commit(scene, layout.atlas);
  checkpoint.Finish();

  report.charts = layout.charts;
  report.buried_charts = layout.buried_charts;
  report.pages = layout.atlas.pages.size();
  report.texels = layout.atlas.TexelCount();
  report.texel_size_m = layout.atlas.texel_size_m;
  report.notes.insert(report.notes.end(), layout.notes.begin(), layout.notes.end());
  if (checkpoint.DamagedSegments() > 0) {
    report.notes.push_back(std::format("Damaged checkpoint files: {}. Their work was done again.",
                                       checkpoint.DamagedSegments()));
  }
  return report;
}

}  // namespace bakefarm
