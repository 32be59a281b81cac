// Traces a million rays like a gather's first bounces, with no shading, on every core.
//
//   bench_rays SCENE...       compares the hits and the speed of the back ends
//   bench_rays --bare SCENE   prints Embree's millions of rays a second, and nothing else

#include <fmt/format.h>
#include <algorithm>
#include <atomic>
#include <iostream>
#include <thread>

#include "common/sampling/sobol.h"
#include "common/system/process.h"
#include "common/time.h"
#include "coordinator/import/load_scene.h"
#include "worker/trace/path_tracer.h"
#include "worker/trace/traced_scene.h"

namespace bakefarm {
namespace {

constexpr uint32_t kRays = 1'000'000;
constexpr uint32_t kRaysPerPoint = 16;

// Cosine-weighted, from points spread evenly over the surfaces.
std::vector<Ray> GatherRays(const Frame& frame) {
  const World& world = frame.GetWorld();
  std::vector<double> areas(world.TriangleCount());
  double total = 0;
  for (uint32_t t = 0; t < areas.size(); ++t) areas[t] = total += Area(world.positions[t]);
  std::vector<Ray> rays;
  for (uint32_t i = 0; i < kRays; ++i) {
    const uint32_t point_index = i / kRaysPerPoint;
    const double share = (point_index + 0.5) * kRaysPerPoint / kRays;
    const auto triangle =
        static_cast<uint32_t>(std::ranges::lower_bound(areas, share * total) - areas.begin());
    const ShadingPoint point =
        ShadingPointAt(frame, {triangle, SampleTriangle(SobolPoint(1, point_index).Pair(0))});
    rays.push_back({point.position, SampleBounce(point, SobolPoint(2, i).Pair(0)).direction});
  }
  return rays;
}

struct Run {
  std::vector<Hit> hits;
  double million_rays_per_s = 0;
};

// The best of a few tries. Threads take turns at short runs of rays, as they would at blocks.
Run Trace(const TracedScene& scene, const std::vector<Ray>& rays) {
  constexpr uint32_t kRunLength = 1000;
  Run run{.hits = std::vector<Hit>(rays.size())};
  for (int attempt = 0; attempt < 3; ++attempt) {
    std::atomic<uint32_t> next = 0;
    const auto work = [&](auto& tracer) {
      FlushDenormalsToZero();
      for (uint32_t first = 0; (first = next.fetch_add(kRunLength)) < kRays;) {
        tracer.Intersect(std::span(rays).subspan(first, kRunLength),
                         std::span(run.hits).subspan(first, kRunLength));
      }
      return 0;
    };
    const Time start = Now();
    std::vector<std::jthread> threads(UsableCores());
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        uint64_t traced = 0;
        scene.WithRays(0, traced, work);
      });
    }
    threads.clear();
    run.million_rays_per_s = std::max(run.million_rays_per_s, kRays / Seconds(Now() - start) / 1e6);
  }
  return run;
}

Scene SceneOf(const std::filesystem::path& file) {
  DiskFiles files(file);
  return WholeScene(LoadScene(files, file, {}).imported);
}

void PrintBareRate(const std::filesystem::path& file) {
  const TracedScene embree(SceneOf(file), BackEnd::kEmbree, 1);
  std::cout << Trace(embree, GatherRays(Frame::OfTile(embree.GetWorld(), 0))).million_rays_per_s << '\n';
}

void Compare(const std::filesystem::path& file) {
  const Scene scene = SceneOf(file);
  const TracedScene embree(scene, BackEnd::kEmbree, 1);
  std::vector<Octree> octrees;
  for (const Int3 cell : TouchedTiles(scene)) octrees.push_back(Voxelize(embree.GetWorld(), cell));
  const std::vector<Ray> rays = GatherRays(Frame::OfTile(embree.GetWorld(), 0));
  const Run a = Trace(embree, rays);
  std::cout << fmt::format("{:16} Embree {:5.2f} Mrays/s", file.stem().string(), a.million_rays_per_s);
  for (const auto& [name, back_end] : {std::pair{"bvh", BackEnd::kBvh}, {"octree", BackEnd::kOctree}}) {
    const Run b = Trace(TracedScene(scene, back_end, 1, octrees), rays);
    int ties = 0;
    int differences = 0;
    for (uint32_t i = 0; i < kRays; ++i) {
      if (a.hits[i].site.triangle == b.hits[i].site.triangle) continue;
      ++(std::abs(a.hits[i].distance - b.hits[i].distance) < 1e-3F ? ties : differences);
    }
    std::cout << fmt::format("   {} {:5.2f} ({} ties, {} other differences)", name, b.million_rays_per_s,
                             ties, differences);
  }
  std::cout << '\n';
}

}  // namespace
}  // namespace bakefarm

int main(int argc, char** argv) {
  try {
    const bool bare = argc > 1 && std::string_view(argv[1]) == "--bare";
    for (const char* file : std::span(argv, argc).subspan(bare ? 2 : 1)) {
      (bare ? bakefarm::PrintBareRate : bakefarm::Compare)(file);
    }
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
