#include "coordinator/check/check_lights.h"

#include <absl/strings/match.h>

#include <nlohmann/json.hpp>

namespace bakefarm {
namespace {

constexpr double kLumensPerWatt = 683;

bool IsFromBlender(const gltf::Element& root) {
  return absl::StrContains(root["asset"].Raw().value("generator", gltf::Json()).dump(), "Blender");
}

// The file does not record the exporter's mode, but people type powers of three digits or fewer.
bool IsTypedWattsInLumens(const gltf::Element& light) {
  const double solid_angle = light["type"].Text("") == "directional" ? 1 : 4 * std::numbers::pi;
  const double watts = light["intensity"].Number(1) * solid_angle / kLumensPerWatt;
  if (!(watts > 0)) return false;
  const double digits = watts / std::pow(10, std::floor(std::log10(watts)) - 2);
  return std::abs(digits - std::round(digits)) < 2e-7 * digits;
}

}  // namespace

void FindNoLight(const gltf::Element& root, Findings& findings) {
  findings.Add(
      "no_light", "",
      fmt::format("The scene has no light, so a white sky lights it. Use --sky to choose another.{}",
                  IsFromBlender(root) ? " Blender exports lights only with Include > Punctual Lights." : ""));
}

void FindBlenderUnits(const gltf::Element& root, Findings& findings) {
  if (!IsFromBlender(root)) return;
  for (const gltf::Element& light : root.Extension("KHR_lights_punctual")["lights"].Items()) {
    if (!IsTypedWattsInLumens(light)) continue;
    findings.Add("blender_units", light["name"].Text(""),
                 "is 683 times as bright beside the emitters as it is in Cycles. Export with Lighting Mode "
                 "set to Unitless.");
    return;
  }
}

}  // namespace bakefarm
