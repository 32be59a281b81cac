#include "worker/preview/lens.h"
#include "worker/preview/preview.h"
#include "worker/trace/path_tracer.h"

namespace bakefarm {
namespace {

constexpr std::array<Vec2, 2> kPixelSamples = {{{0.25F, 0.25F}, {0.75F, 0.75F}}};

template <RayTracer Rays>
class Painter {
 public:
  Painter(Rays& rays, const Lights& lights, const Mapping& mapping, const std::vector<Image>& pages)
      : rays_(rays), world_(rays.GetFrame().GetWorld()), lights_(lights), mapping_(mapping), pages_(pages) {}

  Rgb Radiance(const Ray& ray, Hit hit, uint32_t pixel) {
    Rgb radiance;
    Rgb passed{1, 1, 1};
    for (hit = SkipCulled(rays_, ray, hit); hit; hit = SkipCulled(rays_, ray, BeyondVeil(rays_, ray, hit))) {
      const Material& material = world_.MaterialOf(hit.site.triangle);
      const Scattering scattering = Scatter(world_, material, hit.site);
      radiance += passed * scattering.reflected * LightAt(hit, pixel);
      if (material.Emits()) radiance += passed * Emission(world_, material, hit.site);
      passed *= scattering.passed;
      if (IsBlack(passed)) return radiance;
    }
    return radiance + passed * lights_.sky.Toward(ray.direction).radiance;
  }

 private:
  // A surface with no lightmap is lit roughly, as an engine would light it, so that it is not a black hole.
  Rgb LightAt(const Hit& hit, uint32_t pixel) {
    constexpr uint32_t kSamples = 8;
    const uint32_t page = mapping_.triangles[hit.site.triangle].page;
    if (page != kNone) return ReadBilinear(pages_[page], mapping_.PageUv(hit.site));
    const ShadingPoint point = ShadingPointAt(rays_.GetFrame(), hit.site, hit.back);
    PathTracer tracer(rays_, lights_, mapping_, {});
    Rgb sum;
    for (uint32_t i = 0; i < kSamples; ++i) {
      const SobolPoint random(pixel, i);
      const Bounce bounce = SampleBounce(point, random.Pair(Dimension(0, Draw::kBounce)));
      const Hit next = rays_.Intersect(bounce.AsRay());
      sum += DirectLight(rays_, lights_, point, random, 0) + tracer.BouncingEmission(bounce, next, random);
      const uint32_t next_page = next && !next.back ? mapping_.triangles[next.site.triangle].page : kNone;
      if (next_page == kNone) continue;
      sum += Scatter(world_, world_.MaterialOf(next.site.triangle), next.site).reflected *
             ReadBilinear(pages_[next_page], mapping_.PageUv(next.site));
    }
    return sum / kSamples;
  }

  Rays& rays_;
  const World& world_;
  const Lights& lights_;
  const Mapping& mapping_;
  const std::vector<Image>& pages_;
};

}  // namespace

Image RenderPreview(const TracedScene& scene, const Mapping& mapping, const std::vector<Image>& pages,
                    const PreviewStrip& strip, uint64_t& rays_traced) {
  return scene.WithRays(TileNearest(scene.GetWorld(), strip.camera.position), rays_traced, [&](auto& rays) {
    const Lens lens(rays.GetFrame(), strip.camera, strip.picture_size);
    Painter painter(rays, scene.GetLights(), mapping, pages);
    Image image(strip.part);
    std::vector<Ray> primary(image.cells.size());
    std::vector<Hit> hits(primary.size());
    for (const Vec2 offset : kPixelSamples) {
      image.rect.ForEach(
          [&](Int2 pixel) { primary[image.IndexOf(pixel)] = lens.Through(pixel.As<float>() + offset); });
      rays.Intersect(primary, hits);
      for (size_t i = 0; i < hits.size(); ++i) {
        image.cells[i] +=
            painter.Radiance(primary[i], hits[i], Hash(strip.part.low.y, i)) / kPixelSamples.size();
      }
    }
    return image;
  });
}

}  // namespace bakefarm
