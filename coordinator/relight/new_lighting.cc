#include "coordinator/relight/new_lighting.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <nlohmann/json.hpp>

#include "common/settings/values.h"
#include "coordinator/lights/daylight.h"
#include "coordinator/lights/load_sky.h"
#include "coordinator/lights/sky_image.h"

namespace bakefarm {
namespace {

constexpr float kLargestFactor = 1e12F;

// One number stands for all three.
std::optional<Rgb> ParseGreyOrColor(std::string_view text) {
  const std::optional<Rgb> color =
      ParseColor(absl::StrContains(text, ',') ? std::string(text) : fmt::format("{0},{0},{0}", text));
  return color && MaxComponent(*color) <= kLargestFactor ? color : std::nullopt;
}

// Large pixels are cut up, so that a sky of few of them is integrated well.
Sh<Rgb> ProjectSky(const Scene& scene) {
  constexpr Int2 kLeastSize{256, 128};
  if (scene.sky.cells.size() == 1) return {scene.sky.cells[0] / kShConstants[0]};
  const Int2 cuts{CeilDiv(kLeastSize.x, scene.sky.Size().x), CeilDiv(kLeastSize.y, scene.sky.Size().y)};
  const Int2 size = scene.sky.Size() * cuts;
  const Basis turned = SkyTurn(scene.sky_rotation_rad);
  Sh<Rgb> total{};
  for (int y = 0; y < size.y; ++y) {
    Sh<Rgb> row{};
    for (int x = 0; x < size.x; ++x) {
      AddToSh(row, turned.ToWorld(SkyDirection(size, {x, y})), scene.sky[Int2{x, y} / cuts]);
    }
    for (size_t k = 0; k < kShCount; ++k) total[k] += row[k] * SkyPixelSolidAngle(size, y);
  }
  return total;
}

Lamp SunFrom(Vec3 to_sun, Rgb lux) {
  Lamp sun{.intensity = lux, .kind = LampKind::kSun};
  sun.Aim(-to_sun);
  return sun;
}

std::vector<Rgb> GroupFactors(const std::vector<GroupRequest>& requests, const gltf::Element& manifest) {
  std::vector<std::string> names;
  for (const gltf::Element& name : manifest["light_groups"].Items()) names.push_back(name.Text());
  if (names.size() <= kSunGroup) throw InputError("has no data for relighting. Bake it with --outputs prt");
  std::vector<Rgb> factors(names.size(), Rgb::All(1));
  for (const auto& [name, factor] : requests) {
    bool found = false;
    for (size_t i = 0; i < names.size(); ++i) {
      if (absl::StripAsciiWhitespace(names[i]) != name) continue;
      factors[i] = factor;
      found = true;
    }
    if (!found) throw InputError("has no light group \"{}\". It has {}", name, absl::StrJoin(names, ", "));
  }
  return factors;
}

Vec3 ListedVector(const gltf::Element& list) {
  return DVec3{list.At(0).Number(), list.At(1).Number(), list.At(2).Number()}.As<float>();
}

Lamp ListedSun(const gltf::Element& entry) {
  return SunFrom(ListedVector(entry["to_sun"]), ListedVector(entry["lux"]));
}

// The lux of `sun` on a clear day, once it has moved. A rising one keeps its colour, as white would turn
// blue.
Rgb LuxThroughAir(const Lamp& sun, Vec3 to_sun, float turbidity) {
  const Vec3 from = Max(-sun.direction, {-1, 0, -1});
  const Rgb before = Sunlight(from, turbidity);
  const Rgb after = Sunlight(to_sun, turbidity);
  if (to_sun.y > from.y) return sun.intensity * (Brightness(after) / Brightness(before));
  return sun.intensity * Rgb{after.x / before.x, after.y / before.y, after.z / before.z};
}

// `known` is the manifest's entry for the sun that it takes after, and may be absent.
Lamp RequestedSun(const SunRequest& request, const Settings& sky, const gltf::Element& known) {
  const Vec3 to_sun = ToSun(request.elevation_deg, request.azimuth_deg);
  if (request.lux) return SunFrom(to_sun, *request.lux);
  if (!known) return SunFrom(to_sun, Sunlight(to_sun, sky.turbidity()));
  const Lamp old = ListedSun(known);
  return SunFrom(to_sun, IsDaylight(sky.sky()) ? LuxThroughAir(old, to_sun, sky.turbidity()) : old.intensity);
}

}  // namespace

SunRequest SunRequest::Parse(std::string_view text) {
  const std::vector<std::string_view> parts = absl::StrSplit(text, absl::MaxSplits(',', 2));
  SunRequest sun;
  if (parts.size() == 3) sun.lux = ParseGreyOrColor(parts[2]);
  if (parts.size() < 2 || !absl::SimpleAtof(parts[0], &sun.elevation_deg) ||
      !absl::SimpleAtof(parts[1], &sun.azimuth_deg) || (parts.size() == 3 && !sun.lux)) {
    throw InputError(
        "\"{}\" is not ELEVATION,AZIMUTH in degrees, followed by nothing, by lux, or by R,G,B in lux", text);
  }
  if (!(sun.elevation_deg >= 0 && sun.elevation_deg <= 90 && std::abs(sun.azimuth_deg) <= 360)) {
    throw InputError("\"{}\" needs an elevation from 0 to 90 and an azimuth from -360 to 360", text);
  }
  return sun;
}

GroupRequest GroupRequest::Parse(std::string_view text) {
  const size_t equals = text.rfind('=');
  const std::optional<Rgb> factor =
      equals == std::string_view::npos ? std::nullopt : ParseGreyOrColor(text.substr(equals + 1));
  if (!factor) throw InputError("\"{}\" is not NAME=R,G,B or NAME=FACTOR, with numbers from 0 up", text);
  return {std::string(absl::StripAsciiWhitespace(text.substr(0, equals))), *factor};
}

NewLighting::NewLighting(const RelightRequest& request, const gltf::Element& manifest)
    : groups(GroupFactors(request.groups, manifest)) {
  const gltf::Element baked = manifest["sun"];
  const bool baked_stays = baked && !(request.sky.has_sky() && baked["of_sky"].Flag());
  const gltf::Element known = baked_stays ? baked : manifest["other_sun"];
  sun_changed = request.sun || (baked && !baked_stays);
  // The sun of a new sky is in the sky's group if the scene's own stays in the sun's.
  const bool beside_baked = baked && !sun_changed;
  Rgb sun_factor = groups[beside_baked ? kSkyGroup : kSunGroup];
  const gltf::Element mode_of = request.sun && known ? known : baked;
  direct_sun = request.direct_sun.value_or(beside_baked || !mode_of || mode_of["direct"].Flag());

  std::vector<Lamp> new_suns;
  std::vector<Lamp> followed;  // By a daylight sky, which brings its own sun if there is none.
  if (request.sun) {
    new_suns = followed = {RequestedSun(*request.sun, request.sky, known)};
    const bool of_daylight = IsDaylight(request.sky.sky()) && !request.sun->lux && !known;
    if (of_daylight) sun_factor = sun_factor * request.sky.sky_intensity();
  } else if (known) {
    followed = {ListedSun(known)};
    if (manifest["other_sun"]) followed.push_back(ListedSun(manifest["other_sun"]));
  }
  if (request.sky.has_sky()) {
    Scene scene;
    DiskFiles files(".");
    LoadSky(files, request.sky, scene, followed);
    sky = ProjectSky(scene);
    if (!request.sun) new_suns = std::move(scene.lamps);
    for (Rgb& band : sky) band *= groups[kSkyGroup];
    groups[kSkyGroup] = {};
  }
  for (const Lamp& lamp : new_suns) AddToSh(sun, -lamp.direction, lamp.intensity * sun_factor);
  if (sun_changed) groups[kSunGroup] = {};
}

}  // namespace bakefarm
