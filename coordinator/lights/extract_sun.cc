#include "coordinator/lights/extract_sun.h"

#include <algorithm>

#include "coordinator/lights/sky_image.h"

namespace bakefarm {
namespace {

constexpr float kSunReachRad = 3 * kPi / 180;  // Its surroundings reach twice as far.
constexpr float kLeastSunContrast = 20;
constexpr float kLeastSunShare = 0.02F;  // Of all the sky's light.
constexpr float kGlowShare = 1e-3F;  // Of the peak. A fainter glow would make the sun seem wider than it is.

struct SunPixel {
  Int2 at;
  Vec3 direction;
  float solid_angle_sr = 0;
};

struct Neighbourhood {
  std::vector<SunPixel> inside;
  float brightest_around = 0;
};

Neighbourhood Surround(const Image& sky, Vec3 center) {
  Neighbourhood found;
  for (int y = 0; y < sky.Size().y; ++y) {
    if (std::abs(SkyDirection(sky.Size(), {0, y}).y - center.y) > 2 * kSunReachRad) continue;
    for (int x = 0; x < sky.Size().x; ++x) {
      const Vec3 direction = SkyDirection(sky.Size(), {x, y});
      const float distance = Length(direction - center);
      if (distance <= kSunReachRad) {
        found.inside.push_back({{x, y}, direction, SkyPixelSolidAngle(sky.Size(), y)});
      } else if (distance <= 2 * kSunReachRad) {
        found.brightest_around = std::max(found.brightest_around, Brightness(sky[{x, y}]));
      }
    }
  }
  return found;
}

double TotalLight(const Image& sky) {
  double total = 0;
  for (int y = 0; y < sky.Size().y; ++y) {
    const double solid_angle_sr = SkyPixelSolidAngle(sky.Size(), y);
    for (int x = 0; x < sky.Size().x; ++x) total += Brightness(sky[{x, y}]) * solid_angle_sr;
  }
  return total;
}

}  // namespace

std::optional<Lamp> ExtractSun(Image& sky) {
  const float pixel_rad = kPi / static_cast<float>(std::min(sky.Size().y, sky.Size().x / 2 + 1));
  if (pixel_rad > kSunReachRad) return std::nullopt;
  const auto brightest = std::ranges::max_element(sky.cells, {}, Brightness);
  const auto index = static_cast<int>(brightest - sky.cells.begin());
  const float peak = Brightness(*brightest);
  const Neighbourhood near =
      Surround(sky, SkyDirection(sky.Size(), {index % sky.Size().x, index / sky.Size().x}));
  if (peak <= kLeastSunContrast * near.brightest_around) return std::nullopt;

  const float level = std::max(near.brightest_around, kGlowShare * peak);
  const auto excess = [&](const SunPixel& pixel) {
    return sky[pixel.at] * (1 - level / std::max(Brightness(sky[pixel.at]), level));
  };
  const auto weight = [&](const SunPixel& pixel) {
    return static_cast<double>(Brightness(excess(pixel)) * pixel.solid_angle_sr);
  };
  double total = 0;
  DVec3 sum;
  for (const SunPixel& pixel : near.inside) {
    total += weight(pixel);
    sum += pixel.direction.As<double>() * weight(pixel);
  }
  if (total <= kLeastSunShare * TotalLight(sky)) return std::nullopt;

  const Vec3 toward = Normalize(sum).As<float>();
  Lamp sun{.kind = LampKind::kSun};
  sun.Aim(-toward);
  double spread = Square(pixel_rad) / 6;  // The mean square of angles from the middle, within one pixel.
  for (const SunPixel& pixel : near.inside) {
    spread += Square(Length(pixel.direction - toward)) * weight(pixel) / total;
    sun.intensity += excess(pixel) * (pixel.solid_angle_sr * Dot(pixel.direction, toward));
    sky[pixel.at] = Max(sky[pixel.at] - excess(pixel), {});
  }
  sun.radius = static_cast<float>(std::sqrt(2 * spread));  // Of an even disc with the same spread.
  return sun;
}

}  // namespace bakefarm
