#include "worker/preview/lens.h"
#include "worker/preview/preview.h"

namespace bakefarm {
namespace {

constexpr std::array<Vec2, 2> kPixelSamples = {{{0.25F, 0.25F}, {0.75F, 0.75F}}};

template <RayTracer Rays>
Rgb Radiance(Rays& rays, const Sky& sky, const Mapping& mapping, const std::vector<Image>& pages,
             const Ray& ray, Hit hit) {
  const World& world = rays.GetFrame().GetWorld();
  Rgb radiance;
  Rgb passed{1, 1, 1};
  for (hit = SkipCulled(rays, ray, hit); hit; hit = SkipCulled(rays, ray, BeyondVeil(rays, ray, hit))) {
    const Material& material = world.MaterialOf(hit.site.triangle);
    const Scattering scattering = Scatter(world, material, hit.site);
    const uint32_t page = mapping.triangles[hit.site.triangle].page;
    if (page != kNone) {
      radiance += passed * scattering.reflected * ReadBilinear(pages[page], mapping.PageUv(hit.site));
    }
    if (material.Emits()) radiance += passed * Emission(world, material, hit.site);
    passed *= scattering.passed;
    if (IsBlack(passed)) return radiance;
  }
  return radiance + passed * sky.Toward(ray.direction).radiance;
}

}  // namespace

Image RenderPreview(const TracedScene& scene, const Mapping& mapping, const std::vector<Image>& pages,
                    const PreviewStrip& strip, uint64_t& rays_traced) {
  return scene.WithRays(TileNearest(scene.GetWorld(), strip.camera.position), rays_traced, [&](auto& rays) {
    const Lens lens(rays.GetFrame(), strip.camera, strip.picture_size);
    Image image(strip.part);
    std::vector<Ray> primary(image.cells.size());
    std::vector<Hit> hits(primary.size());
    for (const Vec2 offset : kPixelSamples) {
      image.rect.ForEach(
          [&](Int2 pixel) { primary[image.IndexOf(pixel)] = lens.Through(pixel.As<float>() + offset); });
      rays.Intersect(primary, hits);
      for (size_t i = 0; i < hits.size(); ++i) {
        image.cells[i] +=
            Radiance(rays, scene.GetLights().sky, mapping, pages, primary[i], hits[i]) / kPixelSamples.size();
      }
    }
    return image;
  });
}

}  // namespace bakefarm
