#include "coordinator/layers/plan_layers.h"

#include <algorithm>

#include "common/errors.h"
#include "coordinator/layers/mask_channels.h"

namespace bakefarm {
namespace {

bool AsksFor(const Settings& settings, v1::Output output) {
  return std::ranges::count(settings.outputs(), output) > 0;
}

// Suns first.
std::vector<uint32_t> StrongestLamps(const std::vector<Lamp>& lamps) {
  std::vector<uint32_t> order(lamps.size());
  for (uint32_t i = 0; i < order.size(); ++i) order[i] = i;
  std::ranges::stable_sort(order, std::greater(), [&](uint32_t i) {
    return std::pair(lamps[i].kind == LampKind::kSun, Brightness(lamps[i].intensity));
  });
  order.resize(std::min<size_t>(order.size(), kMaskChannels));
  return order;
}

}  // namespace

void PrepareLights(const Settings& settings, std::vector<std::string> lamp_names, Scene& scene,
                   v1::Report& report) {
  if (AsksFor(settings, v1::OUTPUT_PRT) && scene.light_names.groups.size() > kMostGroups) {
    throw InputError(
        R"(has more than {} light groups, counting other, sky and sun. The first too many is "{}")",
        kMostGroups, scene.light_names.groups.back());
  }
  std::vector<uint32_t> masked;
  for (uint32_t i = 0; i < scene.lamps.size(); ++i) {
    if (scene.lamps[i].mixed != 0) masked.push_back(i);
  }
  if (!AsksFor(settings, v1::OUTPUT_SHADOWMASK)) {
    if (!masked.empty()) {
      report.add_notes("Mixed lights bake only their bounce. Add --outputs shadowmask for their shadows.");
    }
    return;
  }
  lamp_names.resize(scene.lamps.size(), "sky");
  if (masked.empty()) {
    masked = StrongestLamps(scene.lamps);
    for (uint32_t i = 0; i < masked.size(); ++i) scene.lamps[masked[i]].mask_channel = i;
    report.add_notes(
        masked.empty()
            ? "The scene has no lamp or sun, so the shadow mask is empty."
            : R"(No light has mode = "mixed", so the shadow mask holds the strongest, and the lightmap still has their direct light.)");
  } else {
    AssignMaskChannels(masked, lamp_names, scene.lamps);
  }
  for (const uint32_t i : masked) {
    scene.light_names.masked.push_back(
        {lamp_names[i], scene.lamps[i].mask_channel, scene.lamps[i].mixed != 0});
  }
}

LayerPlan PlanLayers(const Settings& settings, const LightNames& names) {
  const auto asked = [&](v1::Output output) { return AsksFor(settings, output) ? 1U : 0U; };
  LayerPlan plan{.directional = asked(v1::OUTPUT_DIRECTIONAL),
                 .sh = asked(v1::OUTPUT_SH),
                 .shadowmask = asked(v1::OUTPUT_SHADOWMASK),
                 .groups = asked(v1::OUTPUT_PRT) * static_cast<uint32_t>(names.groups.size()),
                 .ao_distance_m = AsksFor(settings, v1::OUTPUT_AO) ? settings.ao_distance() : 0};
  for (const MaskedLight& light : names.masked) {
    plan.mask_channels = std::max(plan.mask_channels, light.channel + 1);
  }
  return plan;
}

double LayerBytesPerTexel(const LayerPlan& plan) {
  constexpr double kBytesForEachLayer = 70;
  return kBytesForEachLayer * plan.Count();
}

}  // namespace bakefarm
