#include "coordinator/lights/import_lamps.h"

#include <algorithm>
#include <initializer_list>

#include "common/settings/values.h"
#include "coordinator/gltf/nodes.h"

namespace bakefarm {
namespace {

using gltf::Element;

constexpr float kBrightestLamp = 1e12F;
constexpr float kUsualSizeM = 1;

// A lamp before its colour and strength are multiplied.
struct LampDraft {
  Lamp lamp;
  Rgb color{1, 1, 1};
  std::optional<float> intensity;
  uint32_t gltf_profile = kNone;
};

void ReadPunctual(const Element& light, LampDraft& draft) {
  Lamp& lamp = draft.lamp;
  draft.color = light["color"].Color(1);
  draft.intensity = light["intensity"].Within(0, kBrightestLamp, 1);
  // glTF forbids a range of 0, but exporters write it for "none".
  if (const float range = light["range"].Within(0, std::numeric_limits<float>::max(), 0); range > 0) {
    lamp.range_m = range;
  }
  const std::string type = light["type"].Text();
  if (type == "directional") {
    lamp.kind = LampKind::kSun;
  } else if (type == "spot") {
    lamp.kind = LampKind::kSpot;
    lamp.cos_inner = std::cos(light["spot"]["innerConeAngle"].Within(0, 1.571F, 0));
    lamp.cos_outer = std::cos(light["spot"]["outerConeAngle"].Within(0, 1.571F, kPi / 4));
  } else if (type != "point") {
    light["type"].Fail("is \"{}\", but must be directional, point or spot", type);
  }
}

LampKind KindOf(v1::LightType type) {
  switch (type) {
    case v1::LIGHT_SUN:
      return LampKind::kSun;
    case v1::LIGHT_SPOT:
      return LampKind::kSpot;
    case v1::LIGHT_RECTANGLE:
      return LampKind::kRectangle;
    case v1::LIGHT_DISC:
      return LampKind::kDisc;
    case v1::LIGHT_POINT:
    case v1::LIGHT_SPHERE:
      break;
  }
  return LampKind::kPoint;
}

// A key that did nothing would hide a mistake.
void CheckKeysSuit(LampKind kind, const v1::Object& object, bool has_profile) {
  using enum LampKind;
  const auto only_for = [&](bool given, std::string_view key, std::initializer_list<LampKind> kinds) {
    constexpr std::array<std::string_view, 5> kNames = {"sun", "point or sphere light", "spot", "rectangle",
                                                        "disc"};
    if (given && std::ranges::count(kinds, kind) == 0) {
      throw InputError("is a {}, which takes no {}", kNames[static_cast<size_t>(kind)], key);
    }
  };
  only_for(object.has_width() || object.has_height(), "width or height", {kSun, kRectangle});
  only_for(object.has_radius(), "radius", {kPoint, kSpot, kDisc});
  only_for(object.has_angle(), "angle", {kSun, kSpot});
  only_for(object.has_inner_angle(), "inner_angle", {kSpot});
  only_for(has_profile, "IES profile", {kPoint, kSpot});
  only_for(!object.texture().empty(), "texture", {kSun, kSpot, kRectangle, kDisc});
}

void SetSize(const v1::Object& object, Lamp& lamp) {
  constexpr float kHalfRadiansADegree = kPi / 360;
  const float width = object.has_width() ? object.width() : kUsualSizeM;
  const float radius = object.has_radius() ? object.radius() : kUsualSizeM / 2;
  lamp.half_size_m = Vec2{width, object.has_height() ? object.height() : width} * 0.5F;
  if (lamp.kind == LampKind::kSun) {
    lamp.radius = object.angle() * kHalfRadiansADegree;
  } else if (lamp.kind == LampKind::kDisc) {
    if (radius < 1e-5F) throw InputError("is a disc, so it needs a radius above 0");
    lamp.half_size_m = {radius, radius};
  } else if (object.has_radius() || object.type() == v1::LIGHT_SPHERE) {
    lamp.radius = radius;
  }
  if (lamp.kind != LampKind::kSpot) return;
  if (lamp.cos_outer == -1) lamp.cos_outer = std::cos(kPi / 4);
  if (object.has_angle()) lamp.cos_outer = std::cos(object.angle() * kHalfRadiansADegree);
  if (object.has_inner_angle()) lamp.cos_inner = std::cos(object.inner_angle() * kHalfRadiansADegree);
}

DVec3 ThreeNumbers(std::string_view key, const google::protobuf::RepeatedField<double>& numbers) {
  if (numbers.size() != 3) throw InputError("has a {} of {} numbers, but needs 3", key, numbers.size());
  return {numbers[0], numbers[1], numbers[2]};
}

void Describe(const v1::Object& object, LampDraft& draft) {
  Lamp& lamp = draft.lamp;
  if (object.has_type()) lamp.kind = KindOf(object.type());
  const bool has_profile = !object.ies().empty() || draft.gltf_profile != kNone;
  CheckKeysSuit(lamp.kind, object, has_profile);
  SetSize(object, lamp);
  if (object.position_size() > 0) lamp.position = ThreeNumbers("position", object.position());
  if (object.direction_size() > 0) {
    lamp.Aim(Normalize(ThreeNumbers("direction", object.direction())).As<float>());
  }
  if ((lamp.kind != LampKind::kPoint || has_profile) && !(Length(lamp.direction) > 0)) {
    throw InputError("has no direction, as its scale or direction is 0");
  }
  if (object.has_color()) {
    const std::optional<Rgb> color = ParseColor(object.color());
    if (!color || MaxComponent(*color) > 1e6F) {
      throw InputError("has the color \"{}\", which is not three numbers from 0 to a million",
                       object.color());
    }
    draft.color = *color;
  }
  if (has_profile) draft.intensity.reset();
  if (object.has_intensity()) draft.intensity = object.intensity();
  if (!draft.intensity && !has_profile) throw InputError("needs an intensity");
  lamp.intensity = draft.color * draft.intensity.value_or(1);
  SetMode(lamp, object.mode(), object.bounce());
}

void AddDraft(LampDraft draft, const NodeSettings& settings, const std::string& name, ImportedScene& into) {
  const v1::Object& object = settings.values;
  const std::string owner = fmt::format("the light \"{}\"", name);
  Blaming(owner, [&] { Describe(object, draft); });
  if (object.exclude() || (draft.lamp.shares.Most() == 0 && draft.lamp.mixed == 0)) {
    ++into.left_out_lamps;
    if (draft.lamp.kind == LampKind::kSun) into.unbaked_suns.push_back(draft.lamp);
    return;
  }
  if (IsBlack(draft.lamp.intensity)) return;
  const uint32_t index = into.scene.lamps.size();
  draft.lamp.group = into.scene.light_names.GroupNamed(
      object.group(), draft.lamp.kind == LampKind::kSun ? kSunGroup : kOtherGroup);
  into.scene.lamps.push_back(draft.lamp);
  into.lamp_names.push_back(name);
  if (!object.ies().empty() || draft.gltf_profile != kNone) {
    into.lamp_files.push_back({index, LampFile::Use::kProfile, object.ies(), settings.from_user.has_ies(),
                               object.ies().empty() ? draft.gltf_profile : kNone, !draft.intensity, owner});
  }
  if (!object.texture().empty()) {
    into.lamp_files.push_back({index, LampFile::Use::kImage, object.texture(),
                               settings.from_user.has_texture(), kNone, false, owner});
  }
}

}  // namespace

Element PunctualLightOf(const Element& root, const Element& node) {
  Element use = node.Extension("KHR_lights_punctual");
  if (!use) return use;
  const Element lights = root.Extension("KHR_lights_punctual")["lights"];
  return lights.At(use["light"].IndexInto(lights));
}

bool HasLight(const Element& node) {
  return node.Extension("KHR_lights_punctual") || node.Extension("EXT_lights_ies");
}

void AddNodeLamp(const Element& root, const Element& node, const Transform& to_world, const std::string& id,
                 const NodeSettings& settings, ImportedScene& into) {
  gltf::CheckReach(node, to_world.translation);
  LampDraft draft{.lamp = {.position = to_world.translation}};
  Lamp& lamp = draft.lamp;
  lamp.Aim(gltf::Forward(to_world));
  const DVec3 forward = lamp.direction.As<double>();
  if (const DVec3 right = Cross(Cross(forward, to_world.x), forward); std::isnormal(Length(right))) {
    lamp.right = Normalize(right).As<float>();
  }

  // A punctual light beside a profile is for programs that do not read profiles.
  if (const Element use = node.Extension("EXT_lights_ies")) {
    draft.gltf_profile = use["light"].IndexInto(root.Extension("EXT_lights_ies")["lights"]);
    draft.color = Min(use["color"].Color(1), {1, 1, 1}) * use["multiplier"].Within(0, 1e6F, 1);
  } else if (const Element light = PunctualLightOf(root, node)) {
    ReadPunctual(light, draft);
  }
  AddDraft(draft, settings, id, into);
}

void AddMovingLamp(const Element& root, const Element& node, const Transform& to_world, ImportedScene& into) {
  ++into.moving_lamps;
  const Element light = PunctualLightOf(root, node);
  if (light["type"].Text("") != "directional" || !std::isnormal(to_world.Determinant())) return;
  LampDraft draft;
  draft.lamp.Aim(gltf::Forward(to_world));
  ReadPunctual(light, draft);
  Describe({}, draft);
  into.unbaked_suns.push_back(draft.lamp);
}

void AddSettingsLamps(const Settings& settings, ImportedScene& into) {
  for (int i = 0; i < settings.light_size(); ++i) {
    const v1::Object& light = settings.light(i);
    if (light.has_texel_scale() || light.has_casts_shadows() || light.has_receives_lightmap() ||
        light.has_static_()) {
      throw InputError(
          "[[light]] {}: texel_scale, casts_shadows, receives_lightmap and static are for meshes", i + 1);
    }
    LampDraft draft;
    draft.lamp.Aim({0, -1, 0});
    AddDraft(draft, {light, light}, light.has_name() ? light.name() : fmt::format("[[light]] {}", i + 1),
             into);
  }
}

}  // namespace bakefarm
