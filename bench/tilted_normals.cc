// Compares each basis with path tracing, for normals tilted 30 degrees at random points of a level.
//
//   bench_tilted_normals SCENE OUT [R,G,B]   OUT is its bake with --outputs directional,sh and that sky

#include <fmt/format.h>
#include <iostream>
#include <numeric>

#include "coordinator/import/load_scene.h"
#include "tests/layers/baked_layers.h"
#include "worker/trace/path_tracer.h"
#include "worker/trace/traced_scene.h"

namespace bakefarm {
namespace {

constexpr uint32_t kPoints = 400;
constexpr uint32_t kPaths = 4096;

// Only from above the face, as that is all that a normal map can be shown.
template <RayTracer Rays>
float TracedLight(Rays& rays, const Lights& lights, const Mapping& unmapped, const ShadingPoint& point) {
  PathTracer tracer(rays, lights, unmapped, {});
  Rgb sum;
  for (uint32_t i = 0; i < kPaths; ++i) {
    const SobolPoint random(point.triangle, i);
    sum += DirectLight(rays, lights, point, random, 0);
    const Bounce bounce = SampleBounce(point, random.Pair(Dimension(0, Draw::kBounce)));
    if (bounce.pdf_per_sr == 0) continue;
    const PathLight light = tracer.Follow(bounce, rays.Intersect(bounce.AsRay()), random);
    sum += light.direct + light.indirect;
  }
  return Brightness(sum) / kPaths;
}

// The brightness that each gives. Those derived from the SH are scaled to give the lightmap at the vertex
// normal.
std::map<std::string, float> Decoded(const BakedLayers::Point& texel, const Basis& frame, Vec3 tilt) {
  const Vec3 normal = frame.ToWorld(tilt);
  std::map<std::string, float> light = {{"flat lightmap", Brightness(texel.Light())},
                                        {"directional", Brightness(texel.Directional(normal))},
                                        {"sh", Brightness(texel.FromSh(normal))}};
  for (int channel = 0; channel < 3; ++channel) {
    const ShL1 sh = texel.Bands(channel);
    const auto add = [&](const char* name, auto at) {
      light[name] += texel.Light()[channel] * std::max(0.0F, at(normal)) / std::max(at(frame.z), 1e-30F) / 3;
    };
    add("sh, linear", [&](Vec3 n) { return sh.mean + 2 * Dot(sh.moment, n); });
    add("H-basis", [&, fit = FitHBasis(sh, frame)](Vec3 n) {
      return std::inner_product(fit.begin(), fit.end(), HBasis(frame.ToLocal(n)).begin(), 0.0F);
    });
    add("ambient cube", [cube = AmbientCube(sh)](Vec3 n) {
      return Dot(n * n, Vec3{cube[n.x < 0 ? 1 : 0], cube[n.y < 0 ? 3 : 2], cube[n.z < 0 ? 5 : 4]});
    });
  }
  return light;
}

void Compare(const Scene& scene, BakedLayers& baked) {
  const TracedScene traced(scene, BackEnd::kBvh, 1);
  const World& world = traced.GetWorld();
  const Mapping unmapped(world, {.instances = std::vector<InstanceLayout>(scene.instances.size())});
  std::vector<double> areas(world.TriangleCount());
  double total = 0;
  for (uint32_t t = 0; t < areas.size(); ++t) areas[t] = total += Area(world.positions[t]);
  std::map<std::string, std::vector<float>> errors;
  uint64_t rays_traced = 0;
  for (uint32_t i = 0; i < kPoints; ++i) {
    const auto triangle =
        static_cast<uint32_t>(std::ranges::lower_bound(areas, total * (i + 0.5) / kPoints) - areas.begin());
    const Frame frame = Frame::OfTile(world, world.looks[triangle].tile);
    ShadingPoint point = ShadingPointAt(frame, {triangle, SampleTriangle(SobolPoint(1, i).Pair(0))});
    if (Dot(point.normal, point.geometric) < 0.999F) continue;
    const Basis about = Basis::About(point.normal);
    const float around = 2 * kPi * SobolPoint(2, i).Single(0);
    const Vec3 tilt{std::cos(around) / 2, std::sin(around) / 2, std::sqrt(0.75F)};
    const BakedLayers::Point texel = baked.At(point.position + frame.Origin().As<float>(), point.normal);
    const auto decoded = Decoded(texel, about, tilt);
    const auto trace = [&] {
      return traced.WithRays(world.looks[triangle].tile, rays_traced, [&](auto& rays) {
        return TracedLight(rays, traced.GetLights(), unmapped, point);
      });
    };
    const float flat = trace();
    if (flat == 0) continue;  // Buried.
    errors["(flat lightmap, no tilt)"].push_back(std::abs(decoded.at("flat lightmap") / flat - 1));
    errors["(sh against it, no tilt)"].push_back(Brightness(Abs(texel.FromSh(point.normal) - texel.Light())) /
                                                 std::max(Brightness(texel.Light()), 1e-30F));
    point.normal = about.ToWorld(tilt);
    const float tilted = trace();
    for (const auto& [name, light] : decoded) errors[name].push_back(std::abs(light - tilted) / flat);
  }
  for (auto& [name, list] : errors) {
    std::ranges::sort(list);
    std::cout << fmt::format("{:26} median {:5.1f}%   90th percentile {:5.1f}%   of {} points\n", name,
                             100 * list[list.size() / 2], 100 * list[list.size() * 9 / 10], list.size());
  }
}

}  // namespace
}  // namespace bakefarm

int main(int argc, char** argv) try {
  using namespace bakefarm;
  if (argc < 3) throw InputError("usage: bench_tilted_normals SCENE OUT [R,G,B]");
  Settings settings;
  if (argc > 3) settings.set_sky(argv[3]);
  DiskFiles files = FilesFor(argv[1], settings);
  BakedLayers baked(argv[2]);
  Compare(WholeScene(LoadScene(files, argv[1], settings).imported), baked);
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
