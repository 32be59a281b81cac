#include "worker/gpu/self_check.h"

#include <fmt/format.h>

#include "common/sampling/sphere.h"
#include "worker/gpu/gather_scene.h"
#include "worker/trace/gatherer.h"

namespace bakefarm {
namespace {

constexpr uint32_t kTriangles = 512;
constexpr uint32_t kPaths = 4096;
constexpr uint32_t kPathsInARun = 2;
constexpr uint32_t kRuns = kPaths / kPathsInARun;
constexpr uint32_t kRunsInAPatch = 2;
// Rounding may send a path the other way at an edge.
constexpr uint32_t kMostDiffering = kRuns / 50;
constexpr float kTolerance = 1e-3F;

// Scraps of every kind of surface, in two tiles, under every kind of light.
Scene Scraps() {
  Scene scene{.grid = {1.0 / 256}, .tiles = {{0, 0, 0}, {1, 0, 0}}, .instances = {{}, {.tile = 1}}};
  scene.instances[1].to_world.translation = {4.5, 0, 0};
  ByteImage& pattern = scene.images.emplace_back(Int2{2, 2}, Rgba8{230, 120, 60, 255});
  pattern[{0, 1}] = {40, 200, 220, 0};
  const Rgba grey{Rgb::All(0.6F)};
  scene.materials = {
      {.base_color = grey, .double_sided = true},
      {.base_color = grey},
      {.base_color = grey, .emission = {3, 2, 1}},
      {.alpha_mode = AlphaMode::kMask, .double_sided = true, .base_color_texture = {.image = 0}},
      {.base_color = {grey.rgb, 0.5F}, .alpha_mode = AlphaMode::kBlend}};
  Mesh& mesh = scene.meshes.emplace_back();
  for (uint32_t t = 0; t < kTriangles; ++t) {
    const SobolPoint random(1, t);
    const Vec3 middle = SampleSphere(random.Pair(0)) * (4 * random.Single(1));
    for (uint32_t corner = 0; corner < 3; ++corner) {
      mesh.positions.push_back(middle + SampleSphere(random.Pair(2 + corner)));
      mesh.uvs[0].push_back(random.Pair(5 + corner));
    }
    mesh.triangles.push_back({3 * t, 3 * t + 1, 3 * t + 2});
    mesh.materials.push_back(t % scene.materials.size());
  }
  scene.lamps = {{.intensity = {2, 2, 2}, .kind = LampKind::kSun},
                 {.intensity = {5, 5, 5}, .kind = LampKind::kRectangle, .half_size_m = {1, 1}}};
  scene.sky = Image(Int2{4, 2}, {0.2F, 0.3F, 0.5F});
  scene.sky[{1, 0}] = {4, 4, 4};
  return scene;
}

// The first tile's scraps all lie on one small page, so that some paths end in its cache.
std::shared_ptr<const Mapping> OnOnePage(const World& world) {
  auto mapping = std::make_shared<Mapping>(
      world, Atlas{.instances = std::vector<InstanceLayout>(2), .pages = {{{4, 4}}}});
  std::fill_n(mapping->triangles.begin(), kTriangles, MappedTriangle{{{{0, 0}, {4, 0}, {0, 4}}}, 0});
  return mapping;
}

GatherWork SomeWork() {
  GatherWork work{.guides = std::vector<std::optional<Guide>>(kRuns / kRunsInAPatch)};
  for (uint32_t i = 0; i < kRuns; ++i) {
    const Site site{i % kTriangles, SampleTriangle(SobolPoint(2, i).Pair(0))};
    work.runs.push_back({site, i, i * kPathsInARun, kPathsInARun, i / kRunsInAPatch, i % 2});
  }
  for (size_t patch = 0; patch < work.guides.size(); patch += 2) work.guides[patch] = Guide::From({1, 3});
  return work;
}

bool Differ(float found, float expected) { return !(std::abs(found - expected) <= kTolerance * expected); }

uint32_t DifferingRuns(Gpu& gpu) {
  const auto scene = std::make_shared<const TracedScene>(Scraps(), BackEnd::kBvh, 1);
  const std::shared_ptr<const Mapping> mapping = OnOnePage(scene->GetWorld());
  const auto cache =
      std::make_shared<TileCache>(TileCache{.pages = {CacheBlock(Int2{4, 2}, PackedRgb({1, 2, 3}))}});
  const GatherWork work = SomeWork();

  std::vector<TexelSums> expected(kRuns);
  std::vector<GuideTally> expected_tallies(work.guides.size());
  HostRays rays = scene->RaysIn(0);
  const std::array<const CacheBlock*, 1> pages = {cache->pages.data()};
  Gatherer(rays, scene->GetLights(), *mapping, pages, nullptr).Run(work, {expected, expected_tallies});

  std::vector<TexelSums> found(kRuns);
  std::vector<GuideTally> tallies(work.guides.size());
  Cores cores(1);
  const std::array<std::shared_ptr<const TileCache>, 1> caches = {cache};
  gpu.Gather(GatherSceneOf(scene, mapping, caches), work, {found, tallies}, cores);

  return std::ranges::count_if(work.runs, [&](const TexelRun& run) {
    return found[run.cell].count != kPathsInARun ||
           Differ(Brightness(found[run.cell].Mean()), Brightness(expected[run.cell].Mean())) ||
           !std::ranges::equal(tallies[run.patch], expected_tallies[run.patch], std::not_fn(Differ));
  });
}

}  // namespace

std::unique_ptr<Gpu> CheckedGpu(std::unique_ptr<Device> device) {
  auto gpu = std::make_unique<Gpu>(std::move(device));
  if (const uint32_t differing = DifferingRuns(*gpu); differing > kMostDiffering) {
    throw GpuUnfit(
        fmt::format("{} and the processor disagree on {} of {} test texels", gpu->Name(), differing, kRuns));
  }
  return gpu;
}

}  // namespace bakefarm
