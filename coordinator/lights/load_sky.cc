#include "coordinator/lights/load_sky.h"

#include <algorithm>

#include "common/errors.h"
#include "common/settings/values.h"
#include "common/system/files.h"
#include "coordinator/lights/daylight.h"
#include "coordinator/lights/extract_sun.h"
#include "coordinator/objects/object_settings.h"

namespace bakefarm {
namespace {

constexpr float kRadiansADegree = kPi / 180;
constexpr float kUsualElevationDeg = 45;
constexpr float kUsualAzimuthDeg = 135;

Image ReadSky(FileSource& files, const std::string& setting) {
  if (const std::optional<Rgb> radiance = ParseColor(setting)) return Image(Int2{1, 1}, *radiance);
  std::filesystem::path file;
  try {
    file = files.Locate(setting, FileSource::Asker::kUser);
  } catch (const InputError& error) {
    throw InputError(
        "--sky: \"{}\" is not three numbers from 0 up, as in 0.3,0.4,0.6, nor daylight, and as a file it {}",
        setting, error.what());
  }
  return Blaming(setting, [&] {
    Image sky = DecodeLinearImage(ReadFile(file));
    sky.rect.ForEach([&](Int2 p) {
      if (!IsFinite(sky[p])) throw InputError("pixel ({}, {}) of the sky is not a finite number", p.x, p.y);
      sky[p] = Max(sky[p], {});  // Resampling leaves small negative values.
    });
    return sky;
  });
}

std::optional<Lamp> LoadImageSky(FileSource& files, const Settings& settings, Scene& scene) {
  scene.sky = settings.has_sky() ? ReadSky(files, settings.sky()) : Image(Int2{1, 1}, Rgb{1, 1, 1});
  scene.sky_rotation_rad = settings.sky_rotation() * kRadiansADegree;
  std::optional<Lamp> sun = ExtractSun(scene.sky);
  if (sun) sun->Aim(SkyTurn(scene.sky_rotation_rad).ToWorld(sun->direction));
  return sun;
}

// A scene's own sun may have any strength, so the sky keeps the ratio to it that a real one has.
void LoadDaylightFor(const Lamp& sun, float turbidity, Scene& scene) {
  constexpr float kLowestSine = -0.01F;
  if (-sun.direction.y < kLowestSine) {
    throw InputError(
        "--sky daylight: the scene's sun is below the horizon. Turn it, or give --sun-elevation");
  }
  const Vec3 to_sun = Max(-sun.direction, {-1, 0, -1});
  scene.sky = DaylightSky(to_sun, turbidity);
  const float scale = Brightness(sun.intensity) / Brightness(Sunlight(to_sun, turbidity));
  for (Rgb& radiance : scene.sky.cells) radiance = radiance * scale;
}

std::optional<Lamp> LoadDaylight(const Settings& settings, Scene& scene, std::vector<Lamp> lamps) {
  lamps.insert(lamps.end(), scene.lamps.begin(), scene.lamps.end());
  const auto own = std::ranges::max_element(lamps, {}, [](const Lamp& lamp) {
    return lamp.kind == LampKind::kSun ? Brightness(lamp.intensity) : 0;
  });
  if (own != lamps.end() && own->kind == LampKind::kSun && !settings.has_sun_elevation() &&
      !settings.has_sun_azimuth()) {
    LoadDaylightFor(*own, settings.turbidity(), scene);
    return std::nullopt;
  }
  const Vec3 to_sun = ToSun(settings.has_sun_elevation() ? settings.sun_elevation() : kUsualElevationDeg,
                            settings.has_sun_azimuth() ? settings.sun_azimuth() : kUsualAzimuthDeg);
  scene.sky = DaylightSky(to_sun, settings.turbidity());
  Lamp sun{
      .intensity = Sunlight(to_sun, settings.turbidity()), .kind = LampKind::kSun, .radius = kSunRadiusRad};
  sun.Aim(-to_sun);
  return sun;
}

}  // namespace

Vec3 ToSun(float elevation_deg, float azimuth_deg) {
  const float elevation = elevation_deg * kRadiansADegree;
  const float azimuth = azimuth_deg * kRadiansADegree;
  return {std::cos(elevation) * std::sin(azimuth), std::sin(elevation),
          -std::cos(elevation) * std::cos(azimuth)};
}

Basis SkyTurn(float rotation_rad) {
  const float cosine = std::cos(rotation_rad);
  const float sine = std::sin(rotation_rad);
  return {{cosine, 0, -sine}, {0, 1, 0}, {sine, 0, cosine}};
}

void LoadSky(FileSource& files, const Settings& settings, Scene& scene,
             const std::vector<Lamp>& unbaked_suns) {
  const LightShares shares = SharesOf(settings.sky_mode(), settings.sky_bounce());
  if (shares.Most() == 0 || settings.sky_intensity() == 0) return;
  std::optional<Lamp> sun = IsDaylight(settings.sky()) ? LoadDaylight(settings, scene, unbaked_suns)
                                                       : LoadImageSky(files, settings, scene);
  for (Rgb& radiance : scene.sky.cells) radiance = radiance * settings.sky_intensity();
  scene.sky_shares = shares;
  if (!sun) return;
  sun->intensity = sun->intensity * settings.sky_intensity();
  SetMode(*sun, settings.sky_mode(), settings.sky_bounce());
  scene.light_names.sun_is_of_sky = std::ranges::count(scene.lamps, kSunGroup, &Lamp::group) == 0;
  sun->group = scene.light_names.sun_is_of_sky ? kSunGroup : kSkyGroup;
  scene.lamps.push_back(*sun);
}

}  // namespace bakefarm
