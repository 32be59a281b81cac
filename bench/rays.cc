// Traces the same million gather rays on both back ends, on one thread, and compares hits and speed.

#include <fmt/format.h>
#include <algorithm>
#include <chrono>
#include <iostream>

#include "common/sampling/sobol.h"
#include "coordinator/gltf/import.h"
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

Run Trace(const TracedScene& scene, const std::vector<Ray>& rays) {
  uint64_t traced = 0;
  return scene.WithRays(0, traced, [&](auto& tracer) {
    Run run{.hits = std::vector<Hit>(rays.size())};
    const auto start = std::chrono::steady_clock::now();
    std::ranges::transform(rays, run.hits.begin(), [&](const Ray& ray) { return tracer.Intersect(ray); });
    run.million_rays_per_s =
        kRays / std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
    return run;
  });
}

void Compare(const std::filesystem::path& file) {
  const Scene scene = gltf::Import(gltf::ReadDocument(file), {}).scene;
  const TracedScene embree(scene, std::nullopt, 1);
  std::vector<Octree> octrees;
  for (const Int3 cell : TouchedTiles(scene)) octrees.push_back(Voxelize(embree.GetWorld(), cell));
  const TracedScene octree(scene, std::move(octrees), 1);

  const std::vector<Ray> rays = GatherRays(Frame::OfTile(embree.GetWorld(), 0));
  const Run a = Trace(embree, rays);
  const Run b = Trace(octree, rays);
  int ties = 0;
  int differences = 0;
  for (uint32_t i = 0; i < kRays; ++i) {
    if (a.hits[i].site.triangle == b.hits[i].site.triangle) continue;
    ++(std::abs(a.hits[i].distance - b.hits[i].distance) < 1e-3F ? ties : differences);
  }
  std::cout << fmt::format("{:16} Embree {:5.2f}  octree {:5.2f} Mrays/s   {} ties, {} other differences\n",
                           file.stem().string(), a.million_rays_per_s, b.million_rays_per_s, ties,
                           differences);
}

}  // namespace
}  // namespace bakefarm

int main(int argc, char** argv) {
  try {
    for (const char* file : std::span(argv, argc).subspan(1)) bakefarm::Compare(file);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
