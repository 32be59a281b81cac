#include "common/probes/probe.h"

#include <algorithm>

#include "common/sampling/sphere.h"

namespace bakefarm {
namespace {

// Beams nearer than this to a brighter one join it.
constexpr float kCosOneBeam = 0.94F;
constexpr size_t kMostBundles = 24;

void AddBeam(Sh<Rgb>& sh, const Beam& beam) { AddToSh(sh, beam.direction, beam.color * kPi); }

// Scales the upper bands by the largest factor that keeps the light from going below zero.
Sh<Rgb> WithoutRinging(Sh<Rgb> radiance) {
  constexpr uint32_t kNormals = 256;
  constexpr float kDipBetweenNormals = 0.012F;  // Of the range.
  static const std::array<Sh<float>, kNormals> all_lobes = [] {
    std::array<Sh<float>, kNormals> lobes{};
    for (uint32_t i = 0; i < kNormals; ++i) lobes[i] = CosineConvolved(ShBasis(SpiralDirection(i, kNormals)));
    return lobes;
  }();
  Rgb least;
  Rgb most;
  for (const Sh<float>& lobe : all_lobes) {
    Rgb light;
    for (size_t k = 1; k < kShCount; ++k) light += radiance[k] * lobe[k];
    least = Min(least, light);
    most = Max(most, light);
  }
  radiance[0] = Max(radiance[0], {});
  const Rgb dip = (most - least) * kDipBetweenNormals - least;
  float scale = 1;
  for (int channel = 0; channel < 3; ++channel) {
    const float mean = radiance[0][channel] * kShConstants[0];
    if (dip[channel] > mean) scale = std::min(scale, mean / dip[channel]);
  }
  for (size_t k = 1; k < kShCount; ++k) radiance[k] = radiance[k] * scale;
  return radiance;
}

// Beams that run alike.
struct Bundle {
  Vec3 leader;
  Vec3 flow;  // The sum of direction times brightness.
  Rgb color;
  Sh<Rgb> sh{};
};

}  // namespace

void Probe::SetLight(Radiance radiance) {
  const auto brightness = [](const auto& light) { return Brightness(light.color); };
  std::ranges::stable_sort(radiance.beams, std::greater(), brightness);
  std::vector<Bundle> bundles;
  for (const Beam& beam : radiance.beams) {
    auto bundle = std::ranges::find_if(
        bundles, [&](const Bundle& other) { return Dot(other.leader, beam.direction) > kCosOneBeam; });
    if (bundle == bundles.end() && bundles.size() == kMostBundles) {
      AddBeam(radiance.spread, beam);
      continue;
    }
    if (bundle == bundles.end()) bundle = bundles.insert(bundle, {beam.direction});
    bundle->flow += beam.direction * brightness(beam);
    bundle->color += beam.color;
    AddBeam(bundle->sh, beam);
  }
  std::ranges::stable_sort(bundles, std::greater(), brightness);

  beams = {};
  whole = soft = radiance.spread;
  for (size_t i = 0; i < bundles.size(); ++i) {
    const Bundle& bundle = bundles[i];
    const bool kept = i < beams.size() && brightness(bundle) > 0;
    if (kept) beams[i] = {Normalize(bundle.flow / brightness(bundle)), bundle.color};
    for (size_t k = 0; k < kShCount; ++k) {
      whole[k] += bundle.sh[k];
      if (!kept) soft[k] += bundle.sh[k];
    }
  }
  ahd = FitAhd(whole);
  whole = WithoutRinging(whole);
  soft = WithoutRinging(soft);
}

Rgb Probe::LightAt(Vec3 normal) const {
  Rgb light = Max(EvaluateSh(CosineConvolved(soft), normal), {});
  for (const Beam& beam : beams) light += beam.color * std::max(0.0F, Dot(normal, beam.direction));
  return light;
}

bool Probe::IsSound() const {
  const auto finite = [](Vec3 v) { return IsFinite(v); };
  return IsFinite(position + ahd.ambient + ahd.highlight + ahd.direction) &&
         std::ranges::all_of(whole, finite) && std::ranges::all_of(soft, finite) &&
         std::ranges::all_of(beams, [](const Beam& beam) { return IsFinite(beam.direction + beam.color); });
}

}  // namespace bakefarm
