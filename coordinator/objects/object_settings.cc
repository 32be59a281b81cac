#include "coordinator/objects/object_settings.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "common/settings/schema.h"

namespace bakefarm {
namespace {

using gltf::Json;

bool IsOfLight(const schema::Field& field) { return schema::DocOf(field).group() == "Light"; }

std::vector<const schema::Field*> GivenFields(const v1::Object& object) {
  std::vector<const schema::Field*> fields;
  v1::Object::GetReflection()->ListFields(object, &fields);
  return fields;
}

bool DescribesLight(const v1::Object& object) {
  return std::ranges::any_of(GivenFields(object),
                             [](const schema::Field* field) { return IsOfLight(*field); });
}

// Unlike a plain merge, it replaces lists.
void Overlay(const v1::Object& from, v1::Object& onto) {
  if (from.position_size() > 0) onto.clear_position();
  if (from.direction_size() > 0) onto.clear_direction();
  onto.MergeFrom(from);
}

// As it would be typed after a flag.
std::string TypedText(const Json& value) {
  if (value.is_array()) {
    return absl::StrJoin(value, ",", [](std::string* out, const Json& item) { *out += TypedText(item); });
  }
  if (value.is_string()) return value.get<std::string>();
  return value.is_number() ? fmt::format("{}", value.get<double>()) : value.dump();
}

void SetFromExtra(std::string_view key, const gltf::Element& value, v1::Object& into) {
  try {
    const schema::Field& field = schema::Find(into, key);
    v1::Object::GetReflection()->ClearField(&into, &field);
    schema::Set(into, field, TypedText(value.Raw()));
  } catch (const InputError& error) {
    value.Fail("is not valid: {}", error.what());
  }
}

// Blender writes custom properties flat, and other tools nest them.
void ReadExtras(const gltf::Element& owner, v1::Object& into) {
  const gltf::Element extras = owner["extras"];
  if (!extras || !extras.Raw().is_object()) return;
  for (const std::string& key : extras.Keys()) {
    const std::string lower = absl::AsciiStrToLower(absl::StripAsciiWhitespace(key));
    std::string_view name = lower;
    if (absl::ConsumePrefix(&name, "bakefarm_")) SetFromExtra(name, extras[key], into);
    if (lower != "bakefarm") continue;
    for (const std::string& inner : extras[key].Keys()) SetFromExtra(inner, extras[key][inner], into);
  }
}

}  // namespace

ObjectResolver::ObjectResolver(const Settings& settings) {
  for (const v1::Object& object : settings.object()) {
    if (object.name().empty()) {
      throw InputError(R"([[object]] number {} needs a name, such as "Rock*", or "*" for every node)",
                       rules_.size() + 1);
    }
    rules_.push_back({object});
  }
}

NodeSettings ObjectResolver::Resolve(const v1::Object& inherited, const Node& node) {
  NodeSettings resolved{.values = inherited, .for_children = inherited};
  v1::Object own;
  ReadExtras(node.mesh, resolved.values);
  ReadExtras(node.light, resolved.values);
  ReadExtras(node.node, own);
  const bool extras_describe_light = DescribesLight(own);
  const std::string name = node.node["name"].Text("node");
  for (Rule& rule : rules_) {
    const std::string& pattern = rule.values.name();
    if (!MatchesPattern(pattern, name) &&
        !(pattern.find('/') != std::string::npos &&
          (MatchesPattern(pattern, node.id) || MatchesPattern(pattern, node.id.substr(node.label_size))))) {
      continue;
    }
    Overlay(rule.values, resolved.from_user);
    rule.matched = true;
    rule.matched_light =
        rule.matched_light || node.has_light || own.has_type() || resolved.from_user.has_type();
  }
  Overlay(resolved.from_user, own);
  Overlay(own, resolved.values);
  if (extras_describe_light && !node.has_light && !resolved.values.has_type()) {
    not_lights_.emplace_back(node.id);
  }

  // Or else each child of a lamp would be another.
  for (const schema::Field* field : GivenFields(own)) {
    if (IsOfLight(*field)) v1::Object::GetReflection()->ClearField(&own, field);
  }
  own.clear_name();
  resolved.for_children.MergeFrom(own);
  return resolved;
}

std::vector<std::string> ObjectResolver::Notes() const {
  std::vector<std::string> notes;
  for (const Rule& rule : rules_) {
    if (rule.matched && (rule.matched_light || !DescribesLight(rule.values))) continue;
    notes.push_back(
        fmt::format("[[object]] \"{}\" matches no {}.", rule.values.name(), rule.matched ? "light" : "node"));
  }
  if (!not_lights_.empty()) {
    notes.push_back(fmt::format(
        "Nodes that have the extras of a light, but no light: {}, such as \"{}\". Give them a bakefarm_type.",
        not_lights_.size(), not_lights_[0]));
  }
  return notes;
}

bool MatchesPattern(std::string_view pattern, std::string_view text) {
  const auto next_character = [&](size_t at) {
    for (++at; at < text.size() && (static_cast<uint8_t>(text[at]) & 0xc0U) == 0x80;) ++at;  // UTF-8.
    return at;
  };
  size_t p = 0;
  size_t after_star = 0;  // 0 until there has been one.
  size_t star_end = 0;    // Of the text that it takes.
  for (size_t t = 0; t < text.size();) {
    if (p < pattern.size() && pattern[p] == '*') {
      after_star = ++p;
      star_end = t;
    } else if (p < pattern.size() && (pattern[p] == '?' || pattern[p] == text[t])) {
      t = pattern[p++] == '?' ? next_character(t) : t + 1;
    } else if (after_star > 0) {
      p = after_star;
      t = star_end = next_character(star_end);
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', p) == std::string_view::npos;
}

LightShares SharesOf(v1::Mode mode, float bounce) {
  return {mode == v1::MODE_FULL || mode == v1::MODE_MIXED ? 1.0F : 0.0F, mode == v1::MODE_OFF ? 0 : bounce};
}

void SetMode(Lamp& lamp, v1::Mode mode, float bounce) {
  lamp.mixed = mode == v1::MODE_MIXED ? 1 : 0;
  lamp.shares = SharesOf(mode == v1::MODE_MIXED ? v1::MODE_BOUNCE : mode, bounce);
}

}  // namespace bakefarm
