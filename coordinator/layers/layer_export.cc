#include "coordinator/layers/layer_export.h"

#include <absl/strings/strip.h>

#include <map>

#include "common/atlas/layer_source.h"

namespace bakefarm {
namespace {

struct LayerTask {
  std::string key;
  LayerSource::Output output;
  std::vector<LayerRange> layers;
  bool is_light = false;  // And so is divided by the intensity.
};

std::vector<LayerTask> LayerTasks(const LayerPlan& plan) {
  using enum LayerSource::Output;
  std::vector<LayerTask> tasks;
  if (plan.sh != 0) tasks.push_back({"sh", kSh, {plan.Directions(), plan.Normal()}, true});
  if (plan.directional != 0) {
    tasks.push_back({"directional", kDirectional, {plan.Directions(), plan.Normal()}});
  }
  if (plan.shadowmask != 0) tasks.push_back({"shadowmask", kShadowmask, {plan.Masks()}});
  if (plan.Occlusion()) tasks.push_back({"ao", kOcclusion, {plan.Occlusion()}});
  const auto add_each = [&](const char* key, LayerRange range, bool is_light) {
    for (uint32_t layer = range.first; layer < range.End(); ++layer) {
      tasks.push_back({key, kPlain, {{layer, 1}}, is_light});
    }
  };
  add_each("sky", plan.Sky(), false);
  add_each("bounce", plan.Bounce(), false);
  add_each("groups", plan.Groups(), true);
  return tasks;
}

// Without the digits that widening a float adds.
double Shortest(float value) { return std::stod(fmt::format("{}", value)); }
nlohmann::ordered_json ShortestList(Vec3 v) { return {Shortest(v.x), Shortest(v.y), Shortest(v.z)}; }

nlohmann::ordered_json BrightestSunEntry(const std::vector<Lamp>& suns) {
  const Lamp sun = std::ranges::max(suns, {}, [](const Lamp& lamp) { return Brightness(lamp.intensity); });
  return {{"to_sun", ShortestList(-sun.direction)},
          {"lux", ShortestList(sun.intensity)},
          {"direct", sun.shares.direct > 0}};
}

void DescribeSuns(const ImportedScene& world, Manifest& manifest) {
  std::vector<Lamp> in_group;
  std::vector<std::string> ids;
  std::vector<Lamp> others = world.unbaked_suns;
  for (Lamp& sun : others) sun.shares.direct = 0;
  for (size_t i = 0; i < world.scene.lamps.size(); ++i) {
    const Lamp& lamp = world.scene.lamps[i];
    const bool of_scene = i < world.lamp_names.size();
    if (lamp.kind != LampKind::kSun) continue;
    if (lamp.group == kSunGroup) {
      in_group.push_back(lamp);
      if (of_scene) ids.push_back(world.lamp_names[i]);
    } else if (of_scene) {
      others.push_back(lamp);
    }
  }
  if (!others.empty()) manifest.Set("other_sun", BrightestSunEntry(others));
  if (in_group.empty()) return;
  nlohmann::ordered_json sun = BrightestSunEntry(in_group);
  sun["of_sky"] = world.scene.light_names.sun_is_of_sky;
  sun["lights"] = ids;
  manifest.Set("sun", sun);
}

}  // namespace

std::vector<LayerFiles> StartLayerFiles(Job& job, const LayerPlan& plan, FinishedTexels& page,
                                        float intensity) {
  const Blob light = plan.Directions() ? Encode(page.light) : Blob();
  std::vector<Blob> layers;
  layers.reserve(page.layers.size());
  for (Image& layer : page.layers) layers.push_back(Encode(std::exchange(layer, {})));
  page.layers.clear();
  std::vector<LayerFiles> files;
  for (const auto& [key, output, ranges, is_light] : LayerTasks(plan)) {
    TaskRequest request;
    LayerSource source{output, page.light.Size(), is_light ? intensity : 1};
    if (output == LayerSource::Output::kSh || output == LayerSource::Output::kDirectional) {
      source.images.push_back(request.Share(light));
    }
    for (const LayerRange range : ranges) {
      for (const Blob& layer : std::span(layers).subspan(range.first, range.count)) {
        source.images.push_back(request.Share(layer));
      }
    }
    request.task.mutable_layer_files()->set_source(request.Attach(Encode(source)));
    request.Expect<std::vector<std::string>>([count = source.FileCount()](const auto& made) {
      return made.size() == count && std::ranges::none_of(made, &std::string_view::empty, ImageFormat);
    });
    files.push_back({key, job.Submit(std::move(request))});
  }
  return files;
}

size_t LayerTaskCount(const LayerPlan& plan) { return LayerTasks(plan).size(); }

void StageLayerFiles(Job& job, size_t page, std::vector<LayerFiles> files, Manifest& manifest,
                     OutputFolder& output) {
  std::map<std::string, std::vector<std::string>> lists;
  for (auto& [key, ticket] : files) {
    for (const std::string& bytes : job.Await<std::vector<std::string>>(ticket)) {
      if (ImageFormat(bytes) == "png") {
        output.Stage(manifest.AddPageFile(page, key, "png"), bytes);
        continue;
      }
      std::vector<std::string>& list = lists[key];
      list.push_back(fmt::format("{}{}_{}.exr", absl::StripSuffix(key, "s"), list.size(), page));
      output.Stage(list.back(), bytes);
      manifest.SetOfPage(page, key, list);
    }
  }
}

void DescribeLayers(const LayerPlan& plan, const ImportedScene& world, Manifest& manifest) {
  const Scene& scene = world.scene;
  if (plan.Occlusion()) manifest.Set("ao_distance", Shortest(plan.ao_distance_m));
  if (plan.shadowmask != 0) {
    auto lights = nlohmann::ordered_json::array();
    for (const auto& [name, channel, mixed] : scene.light_names.masked) {
      lights.push_back({{"light", name}, {"channel", channel}, {"mixed", mixed}});
    }
    manifest.Set("shadowmask", lights);
  }
  if (plan.groups == 0) return;
  manifest.Set("light_groups", scene.light_names.groups);
  DescribeSuns(world, manifest);
}

}  // namespace bakefarm
