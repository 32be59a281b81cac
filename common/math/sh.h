#pragma once

// Real spherical harmonics up to three bands, and the smaller forms that engines derive from them.
// "Light" is irradiance / pi. docs/layers.md has the same formulas for those who decode the files.

#include <array>
#include <cstddef>

#include "common/math/color.h"

namespace bakefarm {

inline constexpr size_t kShCount = 9;
// In the order 1, y, z, x, xy, yz, 3z²-1, xz, x²-y², with no negative constants.
template <typename T>
using Sh = std::array<T, kShCount>;

inline constexpr Sh<float> kShConstants = {0.28209479F, 0.48860251F, 0.48860251F, 0.48860251F, 1.09254843F,
                                           1.09254843F, 0.31539157F, 1.09254843F, 0.54627422F};
// Turn coefficients of radiance into those of light.
inline constexpr Sh<float> kShCosine = {1, 2.0F / 3, 2.0F / 3, 2.0F / 3, 0.25F, 0.25F, 0.25F, 0.25F, 0.25F};

HOST_DEVICE inline Sh<float> ShBasis(Vec3 d) {
  Sh<float> basis = {
      1, d.y, d.z, d.x, d.x * d.y, d.y * d.z, 3 * d.z * d.z - 1, d.x * d.z, d.x * d.x - d.y * d.y};
  constexpr Sh<float> kConstants = kShConstants;  // A GPU can read only a local copy.
  for (size_t k = 0; k < kShCount; ++k) basis[k] *= kConstants[k];
  return basis;
}

// `amount` is radiance times solid angle.
template <typename T>
HOST_DEVICE void AddToSh(Sh<T>& sh, Vec3 direction, T amount) {
  const Sh<float> basis = ShBasis(direction);
  for (size_t k = 0; k < kShCount; ++k) sh[k] += amount * basis[k];
}

template <typename T>
T EvaluateSh(const Sh<T>& sh, Vec3 direction) {
  const Sh<float> basis = ShBasis(direction);
  T sum{};
  for (size_t k = 0; k < kShCount; ++k) sum += sh[k] * basis[k];
  return sum;
}

// Evaluated at a normal, the result gives the light there.
template <typename T>
Sh<T> CosineConvolved(Sh<T> radiance) {
  for (size_t k = 0; k < kShCount; ++k) radiance[k] = radiance[k] * kShCosine[k];
  return radiance;
}

// The first two bands of one colour channel, as means over the sphere.
struct ShL1 {
  float mean = 0;  // Of radiance.
  Vec3 moment;     // Of radiance times its direction. No longer than `mean`.

  // Geomerics' non-linear reconstruction, which is never negative and keeps a lamp's contrast.
  float LightAt(Vec3 normal) const {
    const float length = Length(moment);
    if (mean <= 0 || length == 0) return std::max(mean, 0.0F);
    const float r = std::min(length / mean, 1.0F);
    const float q = std::max(0.0F, (1 + Dot(normal, moment) / length) / 2);
    const float power = 1 + 2 * r;
    const float ambient = (1 - r) / (1 + r);
    return mean * (ambient + (1 - ambient) * (power + 1) * std::pow(q, power));
  }
};

// The light along +X, -X, +Y, -Y, +Z and -Z.
inline std::array<float, 6> AmbientCube(const ShL1& sh) {
  return {sh.LightAt({1, 0, 0}),  sh.LightAt({-1, 0, 0}), sh.LightAt({0, 1, 0}),
          sh.LightAt({0, -1, 0}), sh.LightAt({0, 0, 1}),  sh.LightAt({0, 0, -1})};
}

// Habel and Wimmer's four functions of a normal in tangent space.
inline std::array<float, 4> HBasis(Vec3 n) {
  constexpr float kConstant = 0.39894228F;
  constexpr float kLinear = 0.69098830F;
  return {kConstant, -kLinear * n.y, kLinear * (2 * n.z - 1), -kLinear * n.x};
}

// Coefficients of HBasis() that are exact at the frame's normal, and fit best 45 degrees from it.
inline std::array<float, 4> FitHBasis(const ShL1& sh, const Basis& frame) {
  constexpr float kSine = 0.70710678F;
  const auto tilted = [&](float x, float y) { return sh.LightAt(frame.ToWorld(Vec3{x, y, 1} * kSine)); };
  const std::array<float, 4> ring = {tilted(1, 0), tilted(-1, 0), tilted(0, 1), tilted(0, -1)};
  const float top = sh.LightAt(frame.z);
  const float rise = (top - (ring[0] + ring[1] + ring[2] + ring[3]) / 4) / (1 - kSine);
  const std::array<float, 4> pole = HBasis({0, 0, 1});
  const float slope = 1 / (2 * kSine * pole[2]);
  return {(top - rise / 2) / pole[0], (ring[3] - ring[2]) * slope, rise / 2 / pole[2],
          (ring[1] - ring[0]) * slope};
}

// Ambient light and one highlight.
struct Ahd {
  Rgb ambient, highlight;
  Vec3 direction{0, 1, 0};  // Toward the light.

  Rgb LightAt(Vec3 normal) const { return ambient + highlight * std::max(0.0F, Dot(normal, direction)); }
};

// For a probe: the direction is that of the linear band, and the colours fit its light by least squares.
inline Ahd FitAhd(const Sh<Rgb>& radiance) {
  Ahd fit;
  const Vec3 linear{Brightness(radiance[3]), Brightness(radiance[1]), Brightness(radiance[2])};
  if (Length(linear) > 0) fit.direction = Normalize(linear);
  const Sh<float> lobe = ShBasis(fit.direction);
  Rgb along;
  float norm = 0;
  for (size_t k = 1; k < kShCount; ++k) {
    along += radiance[k] * (Square(kShCosine[k]) * lobe[k]);
    norm += Square(kShCosine[k] * lobe[k]) * kPi;
  }
  const Rgb mean = Max(radiance[0] * lobe[0], {});
  fit.highlight = Min(Max(along / norm, {}), mean * 4);
  fit.ambient = mean - fit.highlight / 4;
  return fit;
}

// For a surface, whose light all comes from above it: `sh` is then taken for an even sky and one lamp. The
// fit is exact for either, and keeps the light at the normal and its slope. Its colours are grey.
inline Ahd FitAhd(const ShL1& sh, Vec3 normal) {
  constexpr float kMostAmbient = 0.75F;  // Of the light, so that the direction stays above the surface.
  const Vec3 flow = sh.moment * 4;
  const float light = std::max(0.0F, Dot(flow, normal));
  const Vec3 aside = flow - normal * Dot(flow, normal);
  const float sky =
      (8 * sh.mean - light - std::sqrt(Square(4 * sh.mean - 2 * light) + 3 * Dot(aside, aside))) / 3;
  const float ambient = std::clamp(sky / 2, 0.0F, kMostAmbient * light);
  const Vec3 highlight = aside + normal * (light - ambient);
  const float strength = Length(highlight);
  return {Rgb::All(ambient), Rgb::All(strength), strength > 0 ? highlight / strength : normal};
}

}  // namespace bakefarm
