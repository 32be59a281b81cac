#include "worker/preview/lens.h"
#include "worker/preview/preview.h"
#include "worker/trace/path_tracer.h"

namespace bakefarm {
namespace {

constexpr Vec2 kFirstSample{0.25F, 0.25F};
constexpr Vec2 kSecondSample{0.75F, 0.75F};

// Those whose second sample may differ from their first, as it lies toward a pixel that does.
std::vector<Int2> Edges(const Image& image) {
  constexpr float kLeastContrast = 0.1F;
  std::vector<Int2> edges;
  image.rect.ForEach([&](Int2 pixel) {
    const Rgb beyond = image[image.Clamp(pixel + Int2{1, 1})];
    if (Brightness(Abs(beyond - image[pixel])) > kLeastContrast * Brightness(image[pixel])) {
      edges.push_back(pixel);
    }
  });
  return edges;
}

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
    const auto paint = [&](const std::vector<Int2>& pixels, Vec2 offset, float share) {
      std::vector<Ray> primary(pixels.size());
      std::vector<Hit> hits(pixels.size());
      std::ranges::transform(pixels, primary.begin(),
                             [&](Int2 pixel) { return lens.Through(pixel.As<float>() + offset); });
      rays.Intersect(primary, hits);
      for (size_t i = 0; i < pixels.size(); ++i) {
        Rgb& color = image[pixels[i]];
        color = Lerp(color, painter.Radiance(primary[i], hits[i], Hash(pixels[i].x, pixels[i].y)), share);
      }
    };
    std::vector<Int2> all;
    image.rect.ForEach([&](Int2 pixel) { all.push_back(pixel); });
    paint(all, kFirstSample, 1);
    paint(Edges(image), kSecondSample, 0.5F);
    return image;
  });
}

}  // namespace bakefarm
