// Times the import, check, measuring and export of a scene, with no bake between them, and gives the peak
// memory. Each triangle is its own chart, which is the most that an export can have to write.
//
// usage: bench_stream SCENE FOLDER

#include <cstdio>

#include "common/system/process.h"
#include "common/time.h"
#include "coordinator/output/export_scenes.h"
#include "coordinator/plan/measure.h"

namespace bakefarm {
namespace {

WorldAtlas TriangleAtlas(const ImportedScene& imported) {
  constexpr int kSide = 4096;
  WorldAtlas atlas{.placements = {{}}, .pages = {{{kSide, kSide}}}};
  for (const StoredMesh& stored : imported.meshes) {
    MeshLayout layout{.sheet_of_chart = {0}, .sheet_sizes = {{kSide, kSide}}};
    for (int t = 0; std::cmp_less(t, stored.triangles); ++t) {
      const Vec2 at = Int2{t % kSide, t / kSide % kSide}.As<float>();
      layout.triangles.push_back({{at, at + Vec2{0.5F, 0}, at + Vec2{0, 0.5F}}, 0});
    }
    atlas.layouts.push_back({Stored<MeshLayout>(layout), layout.sheet_sizes});
  }
  for (const Instance& instance : imported.scene.instances) atlas.instances.push_back({instance.mesh, 0});
  return atlas;
}

void TimeStreaming(const std::filesystem::path& scene, const std::filesystem::path& folder) {
  Time last = Now();
  const auto lap = [&](std::string_view step) {
    fmt::print("{:8} {:7.3f} s, peak {} MB\n", step, Seconds(Now() - last), PeakMemoryBytes() / 1'000'000);
    last = Now();
  };
  DiskFiles files(scene);
  const LoadedScene loaded = LoadScene(files, scene, {});
  lap("import");
  Measure(loaded.imported);
  lap("measure");
  const WorldAtlas atlas = TriangleAtlas(loaded.imported);
  UsersFolder claimed(folder, files.Located());
  last = Now();
  ExportScenes(loaded, atlas, claimed.output);
  lap("export");
}

}  // namespace
}  // namespace bakefarm

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("usage: bench_stream SCENE FOLDER");
  bakefarm::TimeStreaming(argv[1], argv[2]);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
