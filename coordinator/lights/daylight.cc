#include "coordinator/lights/daylight.h"

#include "coordinator/lights/sky_image.h"

namespace bakefarm {
namespace {

constexpr Int2 kDaylightSize{256, 128};
constexpr float kGroundAlbedo = 0.2F;
constexpr float kLuxAboveTheAir = 128'000;

// The paper's fits, each for luminance Y and the chromaticities x and y.
class PreethamModel {
 public:
  PreethamModel(Vec3 to_sun, float turbidity) : to_sun_(to_sun) {
    const float t = turbidity;
    perez_ = {{{0.1787F * t - 1.4630F, -0.3554F * t + 0.4275F, -0.0227F * t + 5.3251F, 0.1206F * t - 2.5771F,
                -0.0670F * t + 0.3703F},
               {-0.0193F * t - 0.2592F, -0.0665F * t + 0.0008F, -0.0004F * t + 0.2125F,
                -0.0641F * t - 0.8989F, -0.0033F * t + 0.0452F},
               {-0.0167F * t - 0.2608F, -0.0950F * t + 0.0092F, -0.0079F * t + 0.2102F,
                -0.0441F * t - 1.6537F, -0.0109F * t + 0.0529F}}};
    const float angle = std::acos(std::min(to_sun.y, 1.0F));
    const auto cubic = [angle](float a, float b, float c, float d) {
      return ((a * angle + b) * angle + c) * angle + d;
    };
    const float chi = (4.0F / 9 - t / 120) * (kPi - 2 * angle);
    const Vec3 zenith{1000 * ((4.0453F * t - 4.9710F) * std::tan(chi) - 0.2155F * t + 2.4192F),
                      t * t * cubic(0.00166F, -0.00375F, 0.00209F, 0) +
                          t * cubic(-0.02903F, 0.06377F, -0.03202F, 0.00394F) +
                          cubic(0.11693F, -0.21196F, 0.06052F, 0.25886F),
                      t * t * cubic(0.00275F, -0.00610F, 0.00317F, 0) +
                          t * cubic(-0.04214F, 0.08970F, -0.04153F, 0.00516F) +
                          cubic(0.15346F, -0.26756F, 0.06670F, 0.26688F)};
    scale_ = zenith / Pattern({0, 1, 0});
  }

  Rgb Radiance(Vec3 direction) const {
    const auto [luminance, x, y] = Pattern(direction) * scale_;
    const Vec3 xyz = Vec3{x / y, 1, (1 - x - y) / y} * luminance;
    return Max(Rgb{Dot(xyz, {3.2406F, -1.5372F, -0.4986F}), Dot(xyz, {-0.9689F, 1.8758F, 0.0415F}),
                   Dot(xyz, {0.0557F, -0.2040F, 1.0570F})},
               {});
  }

 private:
  Vec3 Pattern(Vec3 direction) const {
    const float cosine = std::clamp(Dot(direction, to_sun_), -1.0F, 1.0F);
    Vec3 pattern;
    for (int i = 0; i < 3; ++i) {
      const auto [a, b, c, d, e] = perez_[i];
      pattern[i] = (1 + a * std::exp(b / direction.y)) *
                   (1 + c * std::exp(d * std::acos(cosine)) + e * Square(cosine));
    }
    return pattern;
  }

  Vec3 to_sun_;
  std::array<std::array<float, 5>, 3> perez_{};
  Vec3 scale_;
};

}  // namespace

// What air and haze scatter out of the beam, at one wavelength for each channel.
Rgb Sunlight(Vec3 to_sun, float turbidity) {
  constexpr Vec3 kWavelengthsUm{0.61F, 0.55F, 0.465F};
  const float zenith_deg = std::acos(std::min(to_sun.y, 1.0F)) * 180 / kPi;
  const float air_mass = 1 / (to_sun.y + 0.15F * std::pow(93.885F - zenith_deg, -1.253F));
  const float haze = 0.04608F * turbidity - 0.04586F;
  Rgb lux;
  for (int i = 0; i < 3; ++i) {
    const float depth =
        0.008735F * std::pow(kWavelengthsUm[i], -4.08F) + haze * std::pow(kWavelengthsUm[i], -1.3F);
    lux[i] = kLuxAboveTheAir * std::exp(-air_mass * depth);
  }
  return lux;
}

Image DaylightSky(Vec3 to_sun, float turbidity) {
  const PreethamModel model(to_sun, turbidity);
  const int horizon = kDaylightSize.y / 2;
  Image sky(kDaylightSize);
  Rgb on_ground = Sunlight(to_sun, turbidity) * to_sun.y;
  Rect{{}, {kDaylightSize.x, horizon}}.ForEach([&](Int2 p) {
    const Vec3 direction = SkyDirection(kDaylightSize, p);
    sky[p] = model.Radiance(direction);
    on_ground += sky[p] * (direction.y * SkyPixelSolidAngle(kDaylightSize, p.y));
  });
  Rect{{0, horizon}, kDaylightSize}.ForEach([&](Int2 p) { sky[p] = on_ground * (kGroundAlbedo / kPi); });
  return sky;
}

}  // namespace bakefarm
