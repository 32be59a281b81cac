#include "coordinator/engines/engines.h"

#include "coordinator/engines/baked_scene.h"
#include "coordinator/engines/exporting.h"

namespace bakefarm::engines {
namespace {

// The sun of a sky and a [[light]] have no node, so nothing would draw their direct light.
void NoteMissingMixedLights(Exporting& exporting) {
  std::map<std::string, BakedLight> missing = exporting.bake.lights;
  std::erase_if(missing, [](const auto& entry) { return !entry.second.IsMixed(); });
  for (size_t index = 0; index < exporting.bake.scenes.size() && !missing.empty(); ++index) {
    const BakedScene scene(exporting.bake, index);
    for (const auto& [node, light] : scene.lights) missing.erase(light.id);
  }
  for (const auto& [id, light] : missing) {
    exporting.notes.push_back(fmt::format(
        R"(The mixed light "{}" is in no scene file, so add it in the engine. Its shadows are in channel {} of the bake's mask.)",
        id, light.mask_channel));
  }
}

}  // namespace

std::string Exporting::EncodeUnscaled(Image light) const {
  constexpr float kLargestHalf = 65504;
  constexpr float kLeastUsefulPeak = 0.01F;
  // A bake whose intensity is not 1 has its brightest texel near the top of the half floats.
  const float peak = kLargestHalf * bake.intensity * options.exposure;
  const float brightest = BrightestOf(light);
  if (brightest > kLargestHalf || peak < kLeastUsefulPeak) {
    throw InputError(
        "the light is too {} for the engine's half floats. Try --exposure {}, and scale the lights to match",
        brightest > kLargestHalf ? "bright" : "dim", 1 / bake.intensity);
  }
  return EncodeHalfExr(std::move(light));
}

std::vector<std::string> ExportBake(const std::filesystem::path& from, const std::filesystem::path& to,
                                    const ExportOptions& options) {
  if (!options.sources.empty() && options.engine != Engine::kUnity) {
    throw InputError("--source is only for --engine unity");
  }
  const BakedOutput bake(from, options.exposure);
  if (std::error_code missing; std::filesystem::equivalent(from, to, missing)) {
    throw InputError("{}: is the bake's own folder. Export to another", to.string());
  }
  ExportFolder folder(to);
  Exporting exporting{bake, options, folder};
  switch (options.engine) {
    case Engine::kUnity:
      ExportUnity(exporting);
      break;
    case Engine::kGodot:
      ExportGodot(exporting);
      break;
    case Engine::kBevy:
      ExportBevy(exporting);
      break;
    case Engine::kGltf:
      ExportMozGltf(exporting);
      break;
  }
  if (!bake.lists_lights && !bake.pages.empty()) {
    exporting.notes.emplace_back(
        "This bake does not say which lights it holds, so switch them off for lightmapped meshes yourself.");
  }
  NoteMissingMixedLights(exporting);
  folder.Commit();
  return std::move(exporting.notes);
}

}  // namespace bakefarm::engines
