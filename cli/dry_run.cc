#include "cli/dry_run.h"

#include <iostream>

#include "cli/display.h"
#include "common/settings/values.h"
#include "common/system/process.h"
#include "coordinator/import/load_scene.h"
#include "coordinator/output/manifest.h"
#include "coordinator/plan/density.h"
#include "coordinator/plan/estimate.h"

namespace bakefarm {

void DryRun(const ScenePaths& scenes, const Settings& settings, const std::filesystem::path& folder,
            bool json) {
  DiskFiles files = FilesFor(scenes, settings);
  const LoadedScene loaded = LoadScene(files, scenes, settings);
  const SceneMeasures measures = Measure(loaded.imported);
  const Estimate estimate =
      EstimateBake(loaded.imported, settings, ChooseTexelSize(measures, settings), measures);
  const double seconds = estimate.core_seconds / std::min(estimate.threads, UsableCores());
  const auto whole = [](double number) { return static_cast<uint64_t>(std::min(number, 1e18)); };
  if (json) {
    std::cout << nlohmann::ordered_json{{"instances", loaded.report.instances()},
                                        {"triangles", loaded.report.triangles()},
                                        {"tiles", estimate.tiles.size()},
                                        {"texel_size_m", estimate.texel_size_m},
                                        {"texels", whole(estimate.texels)},
                                        {"pages", estimate.pages},
                                        {"memory_bytes", whole(estimate.memory_bytes)},
                                        {"output_bytes", whole(estimate.output_bytes)},
                                        {"disk_bytes", whole(estimate.disk_bytes)},
                                        {"core_seconds", estimate.core_seconds},
                                        {"seconds", seconds}}
              << "\n";
  } else {
    std::cout << fmt::format(
        "Estimate for {}\n"
        "  scene   {}, {}, {}\n"
        "  atlas   {}, {:.2f} megatexels of {:.3g} m{}\n"
        "  memory  {}\n"
        "  disk    {}, of which the output is {}\n"
        "  time    {} on {}\n",
        Printable(loaded.name), Counted(loaded.report.instances(), "instance"),
        Counted(loaded.report.triangles(), "triangle"), Counted(estimate.tiles.size(), "tile"),
        Counted(estimate.pages, "page"), estimate.texels / 1e6, estimate.texel_size_m,
        settings.has_texel_size() ? "" : " on average", SizeText(whole(estimate.memory_bytes)),
        SizeText(whole(estimate.disk_bytes)), SizeText(whole(estimate.output_bytes)), DurationText(seconds),
        Counted(estimate.threads, "thread"));
  }
  std::cout.flush();
  if (!settings.quiet()) std::cerr << Remarks(loaded.report);
  Blaming(loaded.name, [&] { CheckFits(estimate, settings, folder / kCheckpointFolder); });
}

}  // namespace bakefarm
