#include "coordinator/output/manifest.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>

#include "coordinator/import/limits.h"

namespace bakefarm {
namespace {

constexpr int kOutputFormat = 1;
constexpr auto kPageKinds = std::to_array<std::string_view>(
    {"lightmap", "inspection", "bc6h", "rgb9e5", "rgbm", "directional", "shadowmask", "ao"});
constexpr auto kPageExtensions = std::to_array<std::string_view>({"exr", "png", "dds", "ktx2"});
constexpr auto kNumberedKinds = std::to_array<std::string_view>({"sh", "sky", "bounce", "group"});

bool IsPageKind(std::string_view kind) {
  const std::string_view stem = kind.substr(0, kind.find_last_not_of("0123456789") + 1);
  return std::ranges::count(kPageKinds, kind) > 0 ||
         (stem != kind && std::ranges::count(kNumberedKinds, stem) > 0);
}

constexpr std::string_view kLabelledSceneEnding = ".lightmapped.glb";  // No file of the user's is likely to.
constexpr size_t kLongestLabelInName = 100;

bool IsPlainLetter(char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-'; }

bool IsSceneName(std::string_view name) {
  return name == kSceneFile ||
         (absl::ConsumeSuffix(&name, kLabelledSceneEnding) && std::ranges::all_of(name, IsPlainLetter));
}

bool IsTileFile(std::string_view name) {
  return (absl::ConsumePrefix(&name, "probes_") || absl::ConsumePrefix(&name, "vertex_") ||
          absl::ConsumePrefix(&name, "transfer_")) &&
         absl::ConsumeSuffix(&name, ".bin") && !name.empty() &&
         std::ranges::all_of(name, absl::ascii_isdigit);
}

// Copying or printing JSON takes stack for each level.
bool NestsTooDeep(const gltf::Json& root) {
  std::vector<std::pair<const gltf::Json*, int>> stack{{&root, 1}};
  while (!stack.empty()) {
    const auto [value, depth] = stack.back();
    stack.pop_back();
    if (depth > limits::kJsonDepth) return true;
    for (const gltf::Json& child : *value) {
      if (child.is_structured()) stack.emplace_back(&child, depth + 1);
    }
  }
  return false;
}

}  // namespace

std::string SceneFileName(const std::string& label) {
  if (label.empty()) return kSceneFile;
  std::string name = label.substr(0, kLongestLabelInName);
  std::ranges::replace_if(name, std::not_fn(IsPlainLetter), '_');
  if (name != label) name += "-" + ToHex(DigestOf(label)).substr(0, 12);
  return name.append(kLabelledSceneEnding);
}

bool IsOutputName(const std::string& name) {
  if (IsTileFile(name)) return true;
  const std::vector<std::string_view> parts = absl::StrSplit(name, absl::ByAnyChar("_."));
  return name == kManifestFile || IsSceneName(name) || name == kPreviewFile ||
         (parts.size() == 3 && IsPageKind(parts[0]) && !parts[1].empty() &&
          std::ranges::all_of(parts[1], absl::ascii_isdigit) &&
          std::ranges::count(kPageExtensions, parts[2]) > 0);
}

std::vector<std::string> FilesOfManifest(std::string_view text) {
  const auto manifest = gltf::Json::parse(text, nullptr, false);
  if (!manifest.contains("format") || !manifest.contains("pages") || !manifest.contains("instances") ||
      NestsTooDeep(manifest)) {
    return {};
  }
  std::vector<std::string> names;
  const auto add_from = [&](const gltf::Json& values) {
    for (const gltf::Json& value : values) {
      if (value.is_string() && IsOutputName(value)) names.push_back(value);
    }
  };
  add_from(manifest);
  add_from(manifest.value("scenes", gltf::Json()));
  for (const gltf::Json& page : manifest["pages"]) {
    for (const gltf::Json& one_or_list : page) add_from(one_or_list);
  }
  for (const gltf::Json& tile : manifest.value("tiles", gltf::Json())) add_from(tile);
  names.emplace_back(kManifestFile);
  return names;
}

float IntensityFor(float brightest) {
  if (brightest < 1e-30F || (brightest >= 0.1F && brightest <= 65000)) return 1;
  return std::exp2(std::ceil(std::log2(brightest / 65000)));
}

Manifest::Manifest(const Scene& scene, const WorldAtlas& atlas, const ExportedScenes& exported)
    : json_({{"format", kOutputFormat},
             {"scenes", exported.names},
             {"intensity", 1.0},
             {"texel_size", std::stod(fmt::format("{}", atlas.texel_size_m))},
             {"tile_size", scene.grid.TileSize()},
             {"pages", nlohmann::ordered_json::array()},
             {"instances", nlohmann::ordered_json::array()}}) {
  for (const auto& [size, tile] : atlas.pages) {
    const Int3 cell = scene.tiles[tile];
    json_["pages"].push_back({{"size", {size.x, size.y}}, {"tile", {cell.x, cell.y, cell.z}}});
  }
  for (const gltf::MappedNode& node : exported.nodes) {
    json_["instances"].push_back({{"id", node.id},
                                  {"scene", node.scene},
                                  {"node", node.node},
                                  {"lightmap_index", node.page},
                                  {"scale_offset", node.scale_offset}});
  }
}

void Manifest::AddTile(Int3 cell, const DBox& bounds, const std::vector<uint32_t>& pages) {
  const auto list = [](auto v) { return std::array{v.x, v.y, v.z}; };
  json_["tiles"].push_back(
      {{"tile", list(cell)}, {"bounds", {list(bounds.low), list(bounds.high)}}, {"pages", pages}});
}

std::string Manifest::AddTileFile(size_t tile, const std::string& kind, std::string_view extension) {
  return json_["tiles"][tile][kind] = fmt::format("{}_{}.{}", kind, tile, extension);
}

void Manifest::SetCamera(const Camera& camera) {
  const auto& [position, forward, up, fov_rad] = camera;
  Set("camera", {{"position", {position.x, position.y, position.z}},
                 {"forward", {forward.x, forward.y, forward.z}},
                 {"up", {up.x, up.y, up.z}},
                 {"yfov", fov_rad}});
}

std::string Manifest::AddPageFile(size_t page, const std::string& kind, std::string_view extension) {
  std::string name =
      fmt::format("{}_{}.{}", absl::StripSuffix(kind, fmt::format("_{}", extension)), page, extension);
  json_["pages"][page][kind] = name;
  return name;
}

}  // namespace bakefarm
