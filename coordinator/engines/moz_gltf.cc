// MOZ_lightmap belongs to a material and has no scale or offset, so each instance gets a mesh whose UVs are
// on the page. Its images are 8-bit, so each instance also gets the intensity that suits its own texels.

#include <algorithm>
#include <numeric>
#include <tuple>

#include "common/atlas/footprint.h"
#include "coordinator/engines/baked_scene.h"
#include "coordinator/engines/exporting.h"
#include "coordinator/engines/merge_scenes.h"

namespace bakefarm::engines {
namespace {

using gltf::Json;

// The power of two that leaves the least squared relative error, between rounding and clipping.
float BestRange(const std::vector<float>& levels) {
  constexpr float kBinsInAStop = 4;
  constexpr int kMostStopsClipped = 24;
  // Nobody sees an error in the deepest shade, so it must not push the rest into clipping.
  const double darkest = 0.02 * std::accumulate(levels.begin(), levels.end(), 0.0) /
                         static_cast<double>(std::max<size_t>(levels.size(), 1));
  std::map<int, float> counts;
  for (const float level : levels) {
    if (level > darkest && std::isfinite(level)) ++counts[CeilToInt(std::log2(level) * kBinsInAStop)];
  }
  if (counts.empty()) return 1;
  const int top = CeilToInt(static_cast<float>(counts.rbegin()->first) / kBinsInAStop);
  std::pair best(kInfinity, top);
  for (int stop = top; stop > top - kMostStopsClipped; --stop) {
    float error = 0;
    for (const auto& [bin, count] : counts) {
      const float unit = std::exp2(static_cast<float>(bin) / kBinsInAStop - static_cast<float>(stop));
      const float rounding = SrgbToLinear(LinearToSrgb(unit) + 0.3F / 255) / unit - 1;
      error += count * Square(unit > 1 ? 1 - 1 / unit : std::min(rounding, 1.0F));
    }
    best = std::min(best, {error, stop});
  }
  return std::exp2(static_cast<float>(best.second));
}

// Puts the lightmaps of one scene into its document.
class MozLightmapper {
 public:
  MozLightmapper(const BakedOutput& bake, size_t index) : bake_(bake), index_(index), scene_(bake, index) {}

  gltf::Document Run(uint64_t& used_texels, uint64_t& clipped_texels) && {
    for (size_t page = 0; page < bake_.pages.size(); ++page) {
      if (std::ranges::count(bake_.pages[page].instances, index_, &BakedInstance::scene) > 0) AddPage(page);
    }
    // Viewers would add their light a second time.
    for (const auto& [node, light] : scene_.lights) {
      if (!light.IsMixed()) Root()["nodes"][node]["extensions"].erase("KHR_lights_punctual");
    }
    used_texels += used_;
    clipped_texels += clipped_;
    return std::move(scene_.document);
  }

 private:
  Json& Root() { return scene_.document.json; }
  size_t Append(const char* array, Json item) {
    Root()[array].push_back(std::move(item));
    return Root()[array].size() - 1;
  }

  void AddPage(size_t page) {
    constexpr int kLinear = 9729;
    constexpr int kClamp = 33071;
    const Image light = bake_.ReadLight(page);
    ByteImage bytes(light.rect, {0, 0, 0, 255});
    const size_t sampler = Append(
        "samplers", {{"magFilter", kLinear}, {"minFilter", kLinear}, {"wrapS", kClamp}, {"wrapT", kClamp}});
    const size_t texture = Append(
        "textures",
        {{"sampler", sampler}, {"source", Append("images", {{"name", fmt::format("lightmap_{}", page)}})}});
    Grid<uint8_t> taken(light.rect);
    for (const BakedInstance& instance : bake_.pages[page].instances) {
      if (instance.scene != index_) continue;
      std::vector<Int2> texels;
      std::vector<float> levels;
      scene_.ForEachFace(instance, light.Size(), [&](const BakedScene::Face& face) {
        ForEachFootprintTexel(face.texels, kLitReach, light.rect, [&](Int2 p) {
          if (std::exchange(taken[p], 1) != 0) return;
          texels.push_back(p);
          levels.push_back(MaxComponent(light[p]));
        });
      });
      const float range = BestRange(levels);
      for (const Int2 p : texels) {
        const Rgb unit = light[p] / std::max(range, MaxComponent(light[p]));
        bytes[p] = {ToSrgbByte(unit.x), ToSrgbByte(unit.y), ToSrgbByte(unit.z), 255};
      }
      used_ += levels.size();
      clipped_ += std::ranges::count_if(levels, [&](float level) { return level > range; });
      GiveOwnMesh(instance, texture, range);
    }
    scene_.document.images.push_back(Spill(Blob(EncodePng(bytes))));
    UseExtension(Root(), "MOZ_lightmap");
  }

  void GiveOwnMesh(const BakedInstance& instance, size_t texture, float range) {
    const size_t shared = scene_.document.Root()["nodes"].At(instance.node)["mesh"].Whole();
    Json mesh = Root()["meshes"][shared];
    for (Json& primitive : mesh["primitives"]) {
      if (!primitive["attributes"].contains("TEXCOORD_1")) continue;  // Points or lines.
      const gltf::Accessor uvs = scene_.document.accessors.at(primitive["attributes"]["TEXCOORD_1"]).Load();
      gltf::Accessor moved{.type = "VEC2"};
      for (size_t v = 0; v < uvs.Count(); ++v) {
        const Vec2 uv = instance.PageUv(Vec2At(uvs, v));
        moved.Append({uv.x, uv.y});
      }
      primitive["attributes"]["TEXCOORD_1"] = scene_.document.AddAccessor(std::move(moved));
      primitive["material"] = LitMaterial(primitive.value("material", -1), texture, range);
    }
    Root()["nodes"][instance.node]["mesh"] = Append("meshes", std::move(mesh));
  }

  size_t LitMaterial(int original, size_t texture, float range) {
    const auto [known, added] = materials_.try_emplace({original, texture, range});
    if (!added) return known->second;
    Json material = original < 0 ? Json::object() : Root()["materials"].at(original);
    Json& extensions = material["extensions"];
    // Lit materials take irradiance. For unlit ones the reader multiplies by pi.
    const float intensity = extensions.contains("KHR_materials_unlit") ? range : range * kPi;
    extensions["MOZ_lightmap"] = {{"index", texture}, {"texCoord", 1}, {"intensity", intensity}};
    return known->second = Append("materials", std::move(material));
  }

  const BakedOutput& bake_;
  size_t index_;
  BakedScene scene_;
  std::map<std::tuple<int, size_t, float>, size_t> materials_;
  uint64_t used_ = 0, clipped_ = 0;
};

}  // namespace

void ExportMozGltf(Exporting& exporting) {
  const BakedOutput& bake = exporting.bake;
  uint64_t used = 0;
  uint64_t clipped = 0;
  gltf::Document merged = MozLightmapper(bake, 0).Run(used, clipped);
  for (size_t scene = 1; scene < bake.scenes.size(); ++scene) {
    gltf::Document next = MozLightmapper(bake, scene).Run(used, clipped);
    gltf::BlamingScene(bake.scenes[scene], [&] { MergeScene(merged, std::move(next)); });
  }
  if (clipped > 0) {
    exporting.notes.push_back(
        fmt::format("Dimmed the brightest {:.2g}% of the texels, so that 8 bits can hold the rest.",
                    100 * static_cast<double>(clipped) / static_cast<double>(used)));
  }
  exporting.folder.Stage("lightmapped.glb", gltf::EncodeGlb(merged));
}

}  // namespace bakefarm::engines
